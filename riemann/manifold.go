package riemann

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Manifold is a space of points with a Riemannian metric.
type Manifold interface {
	// Dims returns the count of numbers in a point and in a tangent vector.
	Dims() (point, tangent int)

	// Check returns an error if x is no point of the manifold.
	Check(x []float64) error

	// Log sets dst to logₓ(a) for each a in points: the tangent at x of the
	// shortest geodesic that reaches a in unit time.
	Log(dst, x, points []float64)

	// Exp sets dst to expₓ(v) for each v in tangents. It is the inverse of Log.
	Exp(dst, x, tangents []float64)

	// Pullback sets dst to the gradient with respect to a of ⟨v, logₓ(a)⟩, for
	// each a in points and the matching v in tangents. It is a tangent at a.
	Pullback(dst, x, points, tangents []float64)
}

// row returns the i-th run of n numbers.
func row[T any](s []T, i, n int) []T { return s[i*n : (i+1)*n] }

// count returns the number of runs of n numbers in s.
func count[T any](s []T, n int) int {
	if len(s)%n != 0 {
		panic("riemann: slice length is no multiple of the dimension")
	}
	return len(s) / n
}

func checkFinite(x []float64) error {
	if slices.ContainsFunc(x, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
		return errors.New("it holds NaN or infinity")
	}
	return nil
}

// Distances sets dst to the geodesic distance from x to each of points.
func Distances(m Manifold, dst, x, points []float64) {
	_, dim := m.Dims()
	logs := make([]float64, len(dst)*dim)
	m.Log(logs, x, points)
	for i := range dst {
		dst[i] = floats.Norm(row(logs, i, dim), 2)
	}
}
