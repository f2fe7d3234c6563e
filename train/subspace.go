package train

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"streamcode/riemann"
)

// maxDense is the longest tangent of bare points on which a dense eigenproblem
// is solved. That of a 64×64 matrix has 2,080 numbers, which would take minutes.
const maxDense = 256

// chartRows returns a projection for any length of tangent. For long ones it
// looks only where classes differ or points vary most.
func (f *space) chartRows(views []view, dimension int) ([]float32, error) {
	const maxPoints, principal = 4000, 96
	if !f.bare || f.dim <= maxDense {
		return f.projection(views, dimension)
	}
	points, from := f.pick(views, maxPoints)
	rows := f.rows(points)
	subtractMeans(rows, f.dim, make([]int, len(points)))
	means := riemann.Centroids(rows, f.dim, groupsOf(from, func(v view) int { return v.class }))
	basis := orthonormal(slices.Concat(means, leadingSpan(rows, f.dim, principal)), f.dim)

	narrow := *f
	narrow.dim, narrow.tangents = len(basis)/f.dim, project(f.tangents, basis, f.dim)
	projection, err := narrow.projection(views, dimension)
	return project(projection, transpose(basis, f.dim), narrow.dim), err
}

// leadingSpan returns up to k rows that span about the principal directions of
// centred rows, by subspace iteration from a random start.
func leadingSpan(rows []float32, dim, k int) []float32 {
	const rounds = 2
	n, columns, rng := len(rows)/dim, transpose(rows, dim), rand.New(rand.NewPCG(0, 0))
	span := make([]float32, k*dim)
	for i := range span {
		span[i] = float32(rng.NormFloat64())
	}
	for range rounds {
		span = orthonormal(project(project(span, rows, dim), columns, n), dim)
	}
	return span
}

// orthonormal returns a basis for the span of rows, by Gram and Schmidt's
// method. It has at least one row.
func orthonormal(rows []float32, dim int) (basis []float32) {
	for row := range slices.Chunk(slices.Clone(rows), dim) {
		v := vector(row)
		length := blas32.Nrm2(v)
		for earlier := range slices.Chunk(basis, dim) {
			blas32.Axpy(-blas32.Dot(vector(earlier), v), vector(earlier), v)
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

func transpose(rows []float32, dim int) []float32 {
	n, columns := len(rows)/dim, make([]float32, len(rows))
	for i, v := range rows {
		columns[i%dim*n+i/dim] = v
	}
	return columns
}
