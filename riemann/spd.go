package riemann

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"streamcode/internal/simd"
)

// SPD is the set of symmetric positive definite matrices of this side, with the
// affine-invariant metric ⟨u,v⟩ₓ = tr(x⁻¹ux⁻¹v). A point is the whole matrix,
// row by row. With the Cholesky factorisation x = GGᵀ, the coordinates of a
// tangent v are the lower triangle of G⁻¹vG⁻ᵀ, row by row, with the entries off
// the diagonal times √2.
type SPD int

// Dims returns n² and n(n+1)/2.
func (s SPD) Dims() (point, tangent int) { return int(s * s), simd.Triangle(int(s)) }

// Check accepts positive definite matrices that are symmetric, give or take
// float32's rounding.
func (s SPD) Check(x []float64) error {
	if err := checkFinite(x); err != nil {
		return err
	}
	n := int(s)
	if math.IsNaN(s.factor(s.matrix(), x).At(0, 0)) {
		return errors.New("it is not positive definite")
	}
	for i := range n {
		for j := range i {
			if math.Abs(x[i*n+j]-x[j*n+i]) > 1e-4*math.Sqrt(x[i*n+i]*x[j*n+j]) {
				return errors.New("it is not symmetric")
			}
		}
	}
	return nil
}

// Log computes Log(G⁻¹aG⁻ᵀ).
func (s SPD) Log(dst, x, points []float64) {
	size, dim := s.Dims()
	g, b, e := s.factor(s.matrix(), x), s.matrix(), newSpectrum(int(s))
	for i := range count(points, size) {
		e.ofSquare(divide(s.factor(b, row(points, i, size)), g))
		pack(row(dst, i, dim), e.apply(math.Log))
	}
}

// Exp computes G·Exp(V)·Gᵀ, for the tangent with coordinates V.
func (s SPD) Exp(dst, x, tangents []float64) {
	size, dim := s.Dims()
	g, v, root, e := s.factor(s.matrix(), x), s.matrix(), s.matrix(), newSpectrum(int(s))
	for i := range count(tangents, dim) {
		e.ofSymmetric(unpack(v, row(tangents, i, dim)))
		root.Mul(g, e.apply(func(value float64) float64 { return math.Exp(value / 2) }))
		mat.NewDense(int(s), int(s), row(dst, i, size)).Mul(root, root.T())
	}
}

// Pullback differentiates Log by the Daleckii–Krein formula. With a = HHᵀ,
// B = G⁻¹H and BBᵀ = UΛUᵀ, it computes BᵀU(L∘UᵀVU)UᵀB, where L holds the
// divided differences of log on Λ.
func (s SPD) Pullback(dst, x, points, tangents []float64) {
	size, dim := s.Dims()
	g, e := s.factor(s.matrix(), x), newSpectrum(int(s))
	b, v, turn, half := s.matrix(), s.matrix(), s.matrix(), s.matrix()
	congruence := func(by *mat.Dense) {
		half.Mul(v, by)
		v.Mul(by.T(), half)
	}
	for i := range count(points, size) {
		e.ofSquare(divide(s.factor(b, row(points, i, size)), g))
		unpack(v, row(tangents, i, dim))
		congruence(e.vectors)
		for j, p := range e.values {
			for k, q := range e.values {
				v.RawRowView(j)[k] *= logSlope(p, q)
			}
		}
		turn.Mul(e.vectors.T(), b)
		congruence(turn)
		pack(row(dst, i, dim), v)
	}
}

// logSlope returns (log p − log q)/(p − q).
func logSlope(p, q float64) float64 {
	if math.Abs(p-q) < 1e-5*q {
		return 2 / (p + q)
	}
	return math.Log(p/q) / (p - q)
}

func (s SPD) matrix() *mat.Dense { return mat.NewDense(int(s), int(s), nil) }

// factor sets dst to the lower Cholesky factor of x, or to NaN if it has none.
func (s SPD) factor(dst *mat.Dense, x []float64) *mat.Dense {
	n, data := int(s), dst.RawMatrix().Data
	clear(data)
	for i := range n {
		copy(data[i*n:], x[i*n:i*n+i+1])
	}
	if _, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: n, Stride: n, Data: data}); !ok {
		fillNaN(data)
	}
	return dst
}

// divide sets b to g⁻¹b, for lower triangular g.
func divide(b, g *mat.Dense) *mat.Dense {
	raw := g.RawMatrix()
	lower := blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: raw.Rows, Stride: raw.Stride, Data: raw.Data}
	blas64.Trsm(blas.Left, blas.NoTrans, 1, lower, b.RawMatrix())
	return b
}

// pack turns a symmetric matrix into tangent coordinates.
func pack(dst []float64, v *mat.Dense) {
	for i := range v.RawMatrix().Rows {
		for j, entry := range v.RawRowView(i)[:i] {
			dst[simd.Triangle(i)+j] = entry * math.Sqrt2
		}
		dst[simd.Triangle(i)+i] = v.At(i, i)
	}
}

// unpack is the inverse of pack.
func unpack(v *mat.Dense, coordinates []float64) *mat.Dense {
	for i := range v.RawMatrix().Rows {
		for j, c := range coordinates[simd.Triangle(i):][:i] {
			v.Set(i, j, c/math.Sqrt2)
			v.Set(j, i, c/math.Sqrt2)
		}
		v.Set(i, i, coordinates[simd.Triangle(i)+i])
	}
	return v
}

func fillNaN(s []float64) {
	for i := range s {
		s[i] = math.NaN()
	}
}
