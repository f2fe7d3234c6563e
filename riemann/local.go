package riemann

import (
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// A localSolver codes eight points at a time, each over its own nearest atoms.
type localSolver struct {
	k       int
	index   index       // the atoms in the chart
	targets [][]float32 // for each part, atom by atom
	chords  []*chords   // for each part; nil but for some spheres
	search  search
	admm    *admm

	chosen, logs, gram, scratch []simd.Vec
	squaredScale                simd.Vec
}

func newLocalSolvers(d Dictionary, c Coding) func() solver {
	atoms := d.Len()
	in := newIndex(c.Chart.AtomCoordinates(d), c.Chart.Dim(d.Manifold))

	var targets [][]float32
	for _, groups := range atomTargets(d) {
		length := len(groups) / simd.Groups(atoms)
		rows := make([]float32, atoms*length)
		for j := range atoms {
			simd.Lane(row(rows, j, length), row(groups, j/simd.Lanes, length), j)
		}
		targets = append(targets, rows)
	}
	tables := make([]*chordTable, len(targets))
	for i, p := range newBatch(d.Manifold).parts {
		if _, ok := p.geometry.(*sphereLanes); ok && atoms <= maxChordAtoms {
			tables[i] = newChordTable(targets[i], p.point.length)
		}
	}
	k := min(c.Nearest, atoms)
	return func() solver {
		s := &localSolver{
			k: k, index: in, targets: targets, chords: make([]*chords, len(tables)), admm: newADMM(k, c),
			scratch: make([]simd.Vec, k), gram: make([]simd.Vec, simd.Triangle(k)),
		}
		for i, table := range tables {
			if table != nil {
				s.chords[i] = table.newChords(len(targets[i])/atoms, k)
			}
		}
		return s
	}
}

func (s *localSolver) solve(dst *Codes, b *batch, n int, coordinates []simd.Vec) {
	s.search.run(s.index, coordinates, s.k)
	clear(s.gram)
	for i := range b.parts {
		if c := s.chords[i]; c == nil || !c.addGram(s.gram, b, &b.parts[i], s.search.nearest) {
			s.addGram(&b.parts[i], s.targets[i])
		}
	}
	weights := s.admm.minimise(s.gram)
	for lane := range n {
		for j := range weights {
			dst.add(s.search.nearest[j][lane], weights[j][lane])
		}
		dst.finish(s.search.nearest[0][lane], s.search.least(lane))
	}
}

// addGram adds one part's share of the inner products of the chosen atoms' logarithms.
func (s *localSolver) addGram(p *part, targets []float32) {
	length, dim := len(p.asBase), p.tangent.length
	s.chosen, s.logs = scratch.Resize(s.chosen, s.k*length), scratch.Resize(s.logs, s.k*dim)
	for j, starts := range s.search.nearest {
		for lane := range starts {
			starts[lane] *= int32(length)
		}
		simd.Gather(row(s.chosen, j, length), targets, starts)
	}
	p.geometry.log(s.logs, dim, p.asBase, s.chosen)
	s.squaredScale.Fill(p.scale[0] * p.scale[0])
	simd.AddGram(s.gram, s.logs, s.scratch, s.k, dim, &s.squaredScale)
}
