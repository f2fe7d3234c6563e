package riemann

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// A spectrum is the eigendecomposition UΛUᵀ of a symmetric matrix. It reuses
// its memory from one matrix to the next, and is NaN for one that is not finite.
type spectrum struct {
	values         []float64
	vectors        *mat.Dense
	scaled, result *mat.Dense
	work           []float64
}

func newSpectrum(n int) *spectrum {
	s := SPD(n)
	return &spectrum{make([]float64, n), s.matrix(), s.matrix(), s.matrix(), make([]float64, 40*n)}
}

func (e *spectrum) ofSymmetric(m *mat.Dense) {
	e.vectors.Copy(m)
	n, data := len(e.values), e.vectors.RawMatrix().Data
	symmetric := blas64.Symmetric{Uplo: blas.Lower, N: n, Stride: n, Data: data}
	if checkFinite(data) != nil || !lapack64.Syev(lapack.EVCompute, symmetric, e.values, e.work, len(e.work)) {
		fillNaN(e.values)
	}
}

// ofSquare decomposes bbᵀ. Where forming that product would cost the small
// eigenvalues their accuracy, it takes the singular values of b instead.
func (e *spectrum) ofSquare(b *mat.Dense) {
	e.result.Mul(b, b.T())
	e.ofSymmetric(e.result)
	var svd mat.SVD
	if e.values[0] < 1e-5*e.values[len(e.values)-1] && svd.Factorize(b, mat.SVDThinU) {
		svd.UTo(e.vectors)
		for i, singular := range svd.Values(e.values) {
			e.values[i] = singular * singular
		}
	}
}

// apply returns U·f(Λ)·Uᵀ, which is valid until the next call on e.
func (e *spectrum) apply(f func(float64) float64) *mat.Dense {
	n, vectors, scaled := len(e.values), e.vectors.RawMatrix().Data, e.scaled.RawMatrix().Data
	for j, value := range e.values {
		image := f(value)
		for i := j; i < n*n; i += n {
			scaled[i] = image * vectors[i]
		}
	}
	e.result.Mul(e.scaled, e.vectors.T())
	return e.result
}
