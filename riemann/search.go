package riemann

import (
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// An index holds vectors c as rows (−2c, ‖c‖², 1), so that one matrix product
// with (x, 1, ‖x‖²) gives all squared distances to x.
type index struct {
	dim  int
	rows []float32
}

func newIndex(vectors []float32, dim int) index {
	n := count(vectors, dim)
	rows := make([]float32, 0, n*(dim+2))
	for i := range n {
		var squared float32
		for _, c := range row(vectors, i, dim) {
			rows = append(rows, -2*c)
			squared += c * c
		}
		rows = append(rows, squared, 1)
	}
	return index{dim, rows}
}

// A search finds the vectors of an index that are nearest to eight others.
type search struct {
	query   []simd.Vec
	squared []simd.Vec  // the distance to each vector, squared
	nearest []simd.Ints // the k nearest, nearest first
}

func (s *search) run(in index, x []simd.Vec, k int) {
	s.query = append(append(s.query[:0], x...), plusOne, simd.Vec{})
	simd.Dots(s.query[in.dim+1:], x, 0, x)
	s.squared = scratch.Resize(s.squared, count(in.rows, len(s.query)))
	simd.Project(s.squared, in.rows, len(s.query), s.query)
	s.nearest = scratch.Resize(s.nearest, simd.Groups(k)*simd.Lanes)
	simd.Smallest(s.nearest, s.squared)
	s.nearest = s.nearest[:k]
}

// least returns the squared distance from one lane to its nearest vector.
func (s *search) least(lane int) float32 { return max(s.squared[s.nearest[0][lane]][lane], 0) }
