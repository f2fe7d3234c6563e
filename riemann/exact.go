package riemann

import (
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// An exactSolver codes one point at a time over all atoms, with an atom a lane.
type exactSolver struct {
	coding  Coding
	atoms   int
	targets [][]simd.Vec // for each part
	base    []simd.Vec
	logs    []simd.Vec // a whole tangent for each group of atoms
	squared []simd.Vec
	set     *activeSet
}

func newExactSolvers(d Dictionary, c Coding) func() solver {
	targets, atoms := atomTargets(d), d.Len()
	_, dim := d.Manifold.Dims()
	return func() solver {
		groups := simd.Groups(atoms)
		return &exactSolver{
			coding: c, atoms: atoms, targets: targets, set: newActiveSet(atoms, dim),
			logs: make([]simd.Vec, groups*dim), squared: make([]simd.Vec, groups),
		}
	}
}

func (s *exactSolver) solve(dst *Codes, b *batch, n int, _ []simd.Vec) {
	for lane := range n {
		for i := range b.parts {
			p := &b.parts[i]
			s.base = scratch.Resize(s.base, len(p.asBase))
			for k := range s.base {
				s.base[k].Fill(p.asBase[k][lane])
			}
			p.log(s.logs, s.base, s.targets[i])
		}
		for g := range s.squared {
			v := row(s.logs, g, b.dim)
			simd.Dots(s.squared[g:g+1], v, 0, v)
		}
		squared := simd.Floats(s.squared)[:s.atoms]
		nearest := s.set.minimise(s.logs, squared, s.coding)
		for i, m := range s.set.members {
			dst.add(int32(m.atom), float32(s.set.weights[i]))
		}
		dst.finish(int32(nearest), squared[nearest])
	}
}
