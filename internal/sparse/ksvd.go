package sparse

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
)

// KSVD learns k atoms of length 1 by the method of Aharon, Elad and Bruckstein.
// Each round codes the vectors by OMP, and then replaces each atom and its
// weights by the leading singular pair of what its users lack without it.
func KSVD(ctx context.Context, vectors []float32, dim, k, sparsity, rounds int, rng *rand.Rand) ([]float32, error) {
	n := len(vectors) / dim
	s := &ksvd{dim: dim, atoms: make([]float32, k*dim), residuals: make([]float32, len(vectors)), users: make([][]use, k)}
	order := rng.Perm(n)
	for j := range k {
		copy(s.atom(j), row(vectors, order[j%n], dim))
		normalise(s.atom(j), 0)
	}
	for round := range rounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.code(vectors, sparsity)
		for j := range k {
			s.update(j)
		}
		if round < rounds-1 {
			s.replaceUnused(vectors)
		}
	}
	return s.atoms, nil
}

type ksvd struct {
	dim              int
	atoms, residuals []float32
	users            [][]use // of each atom
}

// A use is an atom's weight in the code of the vector with this residual.
type use struct {
	residual []float32
	weight   float32
}

var blas = blas32.Implementation()

func dot(x, y []float32) float32                    { return blas.Sdot(len(x), x, 1, y, 1) }
func addScaled(y []float32, a float32, x []float32) { blas.Saxpy(len(x), a, x, 1, y, 1) }

func (s *ksvd) atom(j int) []float32 { return row(s.atoms, j, s.dim) }

func (s *ksvd) code(vectors []float32, sparsity int) {
	for j := range s.users {
		s.users[j] = s.users[j][:0]
	}
	copy(s.residuals, vectors)
	pursuit := NewDictionary(s.atoms, s.dim).NewPursuit()
	for i := range len(vectors) / s.dim {
		residual := row(s.residuals, i, s.dim)
		members, weights := pursuit.OMP(residual, sparsity)
		for m, j := range members {
			addScaled(residual, -weights[m], s.atom(int(j)))
			s.users[j] = append(s.users[j], use{residual, weights[m]})
		}
	}
}

// update finds atom j's singular pair by power iteration.
func (s *ksvd) update(j int) {
	atom, next := s.atom(j), make([]float32, s.dim)
	for _, u := range s.users[j] {
		addScaled(u.residual, u.weight, atom)
	}
	for range 50 {
		clear(next)
		for _, u := range s.users[j] {
			addScaled(next, dot(u.residual, atom), u.residual)
		}
		normalise(next, 0)
		if norm(next) == 0 {
			break
		}
		agreement := dot(next, atom)
		copy(atom, next)
		if agreement > 1-1e-6 {
			break
		}
	}
	for _, u := range s.users[j] {
		addScaled(u.residual, -dot(u.residual, atom), atom)
	}
}

// replaceUnused puts the vectors that are coded worst in place of atoms that are
// hardly used, or all but equal to another.
func (s *ksvd) replaceUnused(vectors []float32) {
	residualNorms := make([]float64, len(vectors)/s.dim)
	for i := range residualNorms {
		residualNorms[i] = float64(norm(row(s.residuals, i, s.dim)))
	}
	for j, users := range s.users {
		idle := len(users) < 2
		for other := 0; other < j && !idle; other++ {
			idle = math.Abs(float64(dot(s.atom(j), s.atom(other)))) > 0.99
		}
		if worst := floats.MaxIdx(residualNorms); idle && residualNorms[worst] > 0 {
			copy(s.atom(j), row(vectors, worst, s.dim))
			normalise(s.atom(j), 0)
			residualNorms[worst] = 0
		}
	}
}
