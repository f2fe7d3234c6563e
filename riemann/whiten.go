package riemann

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Whitening returns the symmetric (ZCA) matrix (C + εI)^−½ and its inverse, for
// the covariance C of vectors of length dim. ε is floor times C's mean eigenvalue.
// As a Chart's Projection, it gives every direction about the same variance.
func Whitening(vectors []float32, dim int, floor float64) (forward, inverse []float32, err error) {
	covariance := mat.NewSymDense(dim, nil)
	if n := count(vectors, dim); n > 1 {
		stat.CovarianceMatrix(covariance, mat.NewDense(n, dim, Convert[float64](vectors)), nil)
	}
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
		scales := eigen.Values(nil)
		for i, value := range scales {
			scales[i] = math.Pow(max(value, 0)+epsilon, exponent)
		}
		var m mat.Dense
		m.Product(&axes, mat.NewDiagDense(dim, scales), axes.T())
		return Convert[float32](mat.DenseCopyOf(&m).RawMatrix().Data)
	}
	return power(-0.5), power(0.5), nil
}
