package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/internal/linalg"
	"streamcode/riemann"
)

// maxDense is the longest tangent of .npy points on which a dense eigenproblem
// is solved. That of a 64×64 matrix has 2,080 numbers, which would take minutes.
const maxDense = 128

// standardised gives all coordinates an equal spread before it projects them,
// as the numbers of a vector may each have a unit of their own.
func standardised(project projector) projector {
	return func(s selection) ([]float32, error) {
		_, variances := linalg.ColumnMoments(s.rows, s.dim)
		scales := make([]float32, s.dim)
		for j, variance := range variances {
			if variance > 0 {
				scales[j] = float32(1 / math.Sqrt(float64(s.dim)*variance))
			}
		}
		scaleColumns(s.rows, scales)
		projection, err := project(s)
		scaleColumns(projection, scales)
		return projection, err
	}
}

// inLeadingSubspace projects long tangents. It looks only where the classes differ or the points vary most.
func inLeadingSubspace(project projector) projector {
	const principal = 96 // directions
	return func(s selection) ([]float32, error) {
		dim := s.dim
		basis := leadingBasis(s.rows, dim, s.classes, principal)
		s.rows, s.dim = linalg.Products(s.rows, basis, dim), len(basis)/dim
		projection, err := project(s)
		return linalg.Products(projection, linalg.Transpose(basis, dim), s.dim), err
	}
}

// leadingBasis returns orthonormal rows that span the means of the classes and
// about k principal directions. It centres rows.
func leadingBasis(rows []float32, dim int, classes []int, k int) []float32 {
	const enoughRows = 4000 // to find the directions from
	riemann.Centre(rows, dim, make([]int, len(classes)))
	means := riemann.Centroids(rows, dim, classes)
	if len(classes) > enoughRows {
		rows = slices.Concat(spreadOut(slices.Collect(slices.Chunk(rows, dim)), enoughRows)...)
	}
	return linalg.Orthonormal(slices.Concat(means, leadingSpan(rows, dim, k)), dim)
}

// leadingSpan returns up to k rows that span about the principal directions of
// centred rows, by subspace iteration from a random start.
func leadingSpan(rows []float32, dim, k int) []float32 {
	const rounds = 2
	n, columns := len(rows)/dim, linalg.Transpose(rows, dim)
	rng := rand.New(rand.NewPCG(0, 0))
	span := make([]float32, k*dim)
	for i := range span {
		span[i] = float32(rng.NormFloat64())
	}
	for range rounds {
		span = linalg.Orthonormal(linalg.Products(linalg.Products(span, rows, dim), columns, n), dim)
	}
	return span
}
