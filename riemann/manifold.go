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

// ErrNoMean says that the search for a mean did not settle, as may happen with
// large negative weights.
var ErrNoMean = errors.New("riemann: the mean does not converge")

// Mean sets dst to the weighted Karcher mean of points: a y with
// Σⱼ wⱼ log_y(aⱼ) = 0. The weights must have a positive sum; nil means equal.
// With ErrNoMean, dst is the best point that was found.
func Mean(m Manifold, dst, points, weights []float64) error {
	size, dim := m.Dims()
	n := count(points, size)
	if weights == nil {
		weights = slices.Repeat([]float64{1}, n)
	}
	logs, total := make([]float64, n*dim), floats.Sum(weights)
	pullAt := func(y []float64) []float64 {
		m.Log(logs, y, points)
		pull := make([]float64, dim)
		for j, w := range weights {
			floats.AddScaled(pull, w/total, row(logs, j, dim))
		}
		return pull
	}

	copy(dst, row(points, floats.MaxIdx(weights), size))
	pull := pullAt(dst)
	spread := floats.Norm(logs, 2) / math.Sqrt(float64(n))
	next, move, step := make([]float64, size), make([]float64, dim), 1.0
	for i := 0; i < 500 && step > 1e-4 && floats.Norm(pull, 2) > 1e-12*spread; i++ {
		m.Exp(next, dst, floats.ScaleTo(move, step, pull))
		nextPull := pullAt(next)
		if !(floats.Norm(nextPull, 2) < floats.Norm(pull, 2)) {
			step /= 2
			continue
		}
		if floats.Dot(nextPull, pull) < -0.2*floats.Dot(pull, pull) { // overshot
			step *= 0.8
		}
		copy(dst, next)
		pull = nextPull
	}
	if !(floats.Norm(pull, 2) <= 1e-6*spread+1e-9) {
		return ErrNoMean
	}
	return nil
}
