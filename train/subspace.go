package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"streamcode/internal/linalg"
	"streamcode/plugins"
	"streamcode/riemann"
)

// maxDense is the longest tangent of bare points on which a dense eigenproblem
// is solved. That of a 64×64 matrix has 2,080 numbers, which would take minutes.
const maxDense = 128

// maxSpanned is the points that are enough to find the directions that matter.
const maxSpanned = 4000

// chartRows returns the projection of a chart. The numbers of a bare vector may
// each have a unit of their own, so for those it starts from equal spreads.
func (f *space) chartRows(views []view, dimension int) ([]float32, error) {
	if !f.bare || f.descriptor[0].Manifold != plugins.Euclidean {
		return f.narrowProjection(views, dimension)
	}
	points, _ := f.pick(views, maxSpanned)
	var scales []float32
	for column := range slices.Chunk(linalg.Transpose(f.rows(points), f.dim), len(points)) {
		scale := 0.0
		if slices.Min(column) < slices.Max(column) {
			scale = 1 / math.Sqrt(float64(f.dim)*stat.PopVariance(riemann.Convert[float64](column), nil))
		}
		scales = append(scales, float32(scale))
	}
	scaled := func(rows []float32) []float32 {
		for i := range rows {
			rows[i] *= scales[i%f.dim]
		}
		return rows
	}
	even := *f
	even.tangents = scaled(slices.Clone(f.tangents))
	projection, err := even.narrowProjection(views, dimension)
	return scaled(projection), err
}

// narrowProjection is discriminants for any length of tangent. For long ones it
// looks only where classes differ or points vary most.
func (f *space) narrowProjection(views []view, dimension int) ([]float32, error) {
	const principal = 96 // directions
	if !f.bare || f.dim <= maxDense {
		return f.discriminants(views, dimension)
	}
	points, from := f.pick(views, maxSpanned)
	rows := f.rows(points)
	riemann.Centre(rows, f.dim, make([]int, len(points)))
	means := riemann.Centroids(rows, f.dim, groupsOf(from, func(v view) int { return v.class }))
	basis := linalg.Orthonormal(slices.Concat(means, leadingSpan(rows, f.dim, principal)), f.dim)

	narrow := *f
	narrow.dim, narrow.tangents = len(basis)/f.dim, linalg.Products(f.tangents, basis, f.dim)
	projection, err := narrow.discriminants(views, dimension)
	return linalg.Products(projection, linalg.Transpose(basis, f.dim), narrow.dim), err
}

// leadingSpan returns up to k rows that span about the principal directions of
// centred rows, by subspace iteration from a random start.
func leadingSpan(rows []float32, dim, k int) []float32 {
	const rounds = 2
	n, columns, rng := len(rows)/dim, linalg.Transpose(rows, dim), rand.New(rand.NewPCG(0, 0))
	span := make([]float32, k*dim)
	for i := range span {
		span[i] = float32(rng.NormFloat64())
	}
	for range rounds {
		span = linalg.Orthonormal(linalg.Products(linalg.Products(span, rows, dim), columns, n), dim)
	}
	return span
}
