// Package linalg holds the linear algebra that is too slow in gonum, built on
// package simd. A matrix is its rows, end to end, and dim is their length.
package linalg

import (
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"streamcode/internal/simd"
)

// Vector returns x as blas32 takes it.
func Vector(x []float32) blas32.Vector { return blas32.Vector{N: len(x), Inc: 1, Data: x} }

// Normalise scales x to unit length in place, unless it is zero.
func Normalise(x []float32) { blas32.Scal(1/max(blas32.Nrm2(Vector(x)), 1e-20), Vector(x)) }

// Transpose returns the columns of a matrix.
func Transpose(rows []float32, dim int) []float32 {
	n, columns := len(rows)/dim, make([]float32, len(rows))
	for i := range n {
		for j, v := range rows[i*dim:][:dim] {
			columns[j*n+i] = v
		}
	}
	return columns
}

// Products returns abᵀ: the inner products of each row of a with all rows of b.
func Products(a, b []float32, dim int) []float32 {
	x, y := make([]simd.Vec, dim), make([]simd.Vec, len(b)/dim)
	products := make([]float32, 0, (len(a)/dim+simd.Lanes)*len(y))
	for some := range slices.Chunk(a, simd.Lanes*dim) {
		n := simd.LoadRows(x, some)
		simd.Project(y, b, dim, x)
		products = simd.AppendRows(products, y, n)
	}
	return products
}

// Scatter returns the mean of xxᵀ over the rows x.
func Scatter(rows []float32, dim int) *mat.SymDense {
	const chunk = 256 // rows, summed in float32
	n, sums := len(rows)/dim, make([]float64, dim*dim)
	columns, products := make([]simd.Vec, dim*chunk/simd.Lanes), make([]simd.Vec, dim)
	across := make([]simd.Vec, chunk)
	for part := range slices.Chunk(rows, chunk*dim) {
		count := len(part) / dim
		for g := range simd.Groups(count) {
			simd.LoadRows(products, part[g*simd.Lanes*dim:])
			for j := range products {
				columns[j*chunk/simd.Lanes+g] = products[j]
			}
		}
		for first := 0; first < dim; first += simd.Lanes {
			width := min(simd.Lanes, dim-first)
			for i := range count {
				copy(across[i][:width], part[i*dim+first:])
			}
			simd.Project(products[:first+width], simd.Floats(columns), chunk, across[:count])
			for i := range first + width {
				for lane, v := range products[i][:width] {
					sums[i*dim+first+lane] += float64(v)
				}
			}
		}
	}
	scatter := mat.NewSymDense(dim, sums)
	scatter.ScaleSym(1/float64(n), scatter)
	return scatter
}

// Orthonormal returns a basis for the span of rows, by Gram and Schmidt's
// method. It has at least one row.
func Orthonormal(rows []float32, dim int) (basis []float32) {
	for row := range slices.Chunk(slices.Clone(rows), dim) {
		v := Vector(row)
		length := blas32.Nrm2(v)
		for earlier := range slices.Chunk(basis, dim) {
			blas32.Axpy(-blas32.Dot(Vector(earlier), v), Vector(earlier), v)
		}
		if left := blas32.Nrm2(v); left > 1e-3*length {
			blas32.Scal(1/left, v)
			basis = append(basis, row...)
		}
	}
	if basis == nil {
		return append(make([]float32, dim-1), 1)
	}
	return basis
}

// ColumnMoments returns the mean and the variance of each column of a matrix.
func ColumnMoments(rows []float32, dim int) (means, variances []float64) {
	means, variances = make([]float64, dim), make([]float64, dim)
	column := make([]float64, len(rows)/dim)
	for j := range dim {
		for i := range column {
			column[i] = float64(rows[i*dim+j])
		}
		means[j], variances[j] = stat.PopMeanVariance(column, nil)
	}
	return means, variances
}
