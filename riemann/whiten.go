package riemann

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
)

// Whitening returns the symmetric (ZCA) matrix (C + εI)^−½ and its inverse, for
// the covariance C of one or more vectors of length dim. ε is floor times C's mean eigenvalue.
// As a Chart's Projection, it gives every direction about the same variance.
func Whitening(vectors []float32, dim int, floor float64) (forward, inverse []float32, err error) {
	n, centred := count(vectors, dim), slices.Clone(vectors)
	Centre(centred, dim, make([]int, n))
	covariance := linalg.Scatter(centred, dim)
	covariance.ScaleSym(float64(n)/float64(max(n-1, 1)), covariance)
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) {
		return nil, nil, errors.New("riemann: the covariance has no eigenvectors")
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	epsilon := floor * mat.Trace(covariance) / float64(dim)
	if epsilon == 0 { // all vectors are alike
		epsilon = 1
	}
	power := func(exponent float64) []float32 {
		values, turn := eigen.Values(nil), Convert[float32](axes.RawMatrix().Data)
		scaled := slices.Clone(turn)
		for j, value := range values {
			blas32.Scal(float32(math.Pow(max(value, 0)+epsilon, exponent)), blas32.Vector{N: dim, Inc: dim, Data: scaled[j:]})
		}
		return linalg.Products(scaled, turn, dim)
	}
	return power(-0.5), power(0.5), nil
}
