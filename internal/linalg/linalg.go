// Package linalg holds the linear algebra that is too slow in gonum, built on package simd.
package linalg

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"streamcode/internal/simd"
)

// Scatter returns the mean of xxᵀ over the rows x, which are dim long.
func Scatter(rows []float32, dim int) *mat.SymDense {
	const chunk = 256 // rows, summed in float32
	n, sums := len(rows)/dim, make([]float64, dim*dim)
	columns, products := make([]simd.Vec, dim*chunk/simd.Lanes), make([]simd.Vec, dim)
	across := make([]simd.Vec, chunk)
	for part := range slices.Chunk(rows, chunk*dim) {
		count, flat := len(part)/dim, simd.Floats(columns)
		for i := range count {
			for j, v := range part[i*dim:][:dim] {
				flat[j*chunk+i] = v
			}
		}
		for first := 0; first < dim; first += simd.Lanes {
			width := min(simd.Lanes, dim-first)
			for i := range count {
				copy(across[i][:width], part[i*dim+first:])
			}
			simd.Project(products[:first+width], flat, chunk, across[:count])
			for i := range first + width {
				for lane, v := range products[i][:width] {
					sums[i*dim+first+lane] += float64(v) / float64(n)
				}
			}
		}
	}
	return mat.NewSymDense(dim, sums)
}
