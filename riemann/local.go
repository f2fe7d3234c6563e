package riemann

import (
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// A localSolver codes eight points at a time, each over its own nearest atoms.
type localSolver struct {
	k      int
	index  index // the atoms in the chart
	search search
	admm   *admm
	grams  gramMaker
	gram   []simd.Vec
}

// A gramMaker sets gram to the packed inner products of the logarithms from each
// point of a batch, which has the given chart coordinates, to its chosen atoms.
type gramMaker interface {
	fill(gram []simd.Vec, b *batch, coordinates []simd.Vec, chosen []simd.Ints)
}

func newLocalSolvers(d Dictionary, c Coding) func() solver {
	atoms, dim, k := c.Chart.AtomCoordinates(d), c.Chart.Dim(d.Manifold), min(c.Nearest, d.Len())
	in := newIndex(atoms, dim)
	var newGrams func() gramMaker
	switch {
	case c.InChart:
		newGrams = func() gramMaker { return &chartGrams{atoms: atoms} }
	case c.AtOrigin:
		tangents := (&Chart{Origin: c.Chart.Origin}).AtomCoordinates(d)
		newGrams = func() gramMaker { return &originGrams{chartGrams{atoms: tangents}} }
	default:
		newGrams = newTrueGrams(d)
	}
	return func() solver {
		return &localSolver{k: k, index: in, admm: newADMM(k, c), grams: newGrams(), gram: make([]simd.Vec, simd.Triangle(k))}
	}
}

func (s *localSolver) solve(dst *Codes, b *batch, n int, coordinates []simd.Vec) {
	s.search.run(s.index, coordinates, s.k)
	s.grams.fill(s.gram, b, coordinates, s.search.nearest)
	weights := s.admm.minimise(s.gram)
	for lane := range n {
		for j := range weights {
			dst.add(s.search.nearest[j][lane], weights[j][lane])
		}
		dst.finish(s.search.nearest[0][lane], s.search.least(lane))
	}
}

// trueGrams takes the logarithms on the manifold.
type trueGrams struct {
	targets               [][]float32 // for each part, atom by atom
	chosen, logs, scratch []simd.Vec
	squaredScale          simd.Vec
}

func newTrueGrams(d Dictionary) func() gramMaker {
	var targets [][]float32
	for _, groups := range atomTargets(d) {
		length := len(groups) / simd.Groups(d.Len())
		rows := make([]float32, d.Len()*length)
		for j := range d.Len() {
			simd.Lane(row(rows, j, length), row(groups, j/simd.Lanes, length), j)
		}
		targets = append(targets, rows)
	}
	return func() gramMaker { return &trueGrams{targets: targets} }
}

func (g *trueGrams) fill(gram []simd.Vec, b *batch, _ []simd.Vec, chosen []simd.Ints) {
	k := len(chosen)
	g.scratch = scratch.Resize(g.scratch, k)
	clear(gram)
	for i := range b.parts {
		p := &b.parts[i]
		length, dim := len(p.asBase), p.tangent.length
		g.chosen, g.logs = scratch.Resize(g.chosen, k*length), scratch.Resize(g.logs, k*dim)
		for j, starts := range chosen {
			for lane := range starts {
				starts[lane] *= int32(length)
			}
			simd.Gather(row(g.chosen, j, length), g.targets[i], starts)
		}
		p.geometry.log(g.logs, dim, p.asBase, g.chosen)
		g.squaredScale.Fill(p.scale[0] * p.scale[0])
		simd.AddGram(gram, g.logs, g.scratch, k, dim, &g.squaredScale)
	}
}

// chartGrams takes logₓ(a) to be a − x in the chart.
type chartGrams struct {
	atoms         []float32
	logs, scratch []simd.Vec
}

func (g *chartGrams) fill(gram []simd.Vec, _ *batch, x []simd.Vec, chosen []simd.Ints) {
	g.logs, g.scratch = scratch.Resize(g.logs, len(chosen)*len(x)), scratch.Resize(g.scratch, len(chosen))
	for j, starts := range chosen {
		for lane := range starts {
			starts[lane] *= int32(len(x))
		}
		log := row(g.logs, j, len(x))
		simd.Gather(log, g.atoms, starts)
		simd.AddScaled(log, &minusOne, x)
	}
	clear(gram)
	simd.AddGram(gram, g.logs, g.scratch, len(chosen), len(x), &plusOne)
}

// originGrams takes logₓ(a) to be a − x in the tangent space at the chart's origin.
type originGrams struct{ chartGrams }

func (g *originGrams) fill(gram []simd.Vec, b *batch, _ []simd.Vec, chosen []simd.Ints) {
	g.chartGrams.fill(gram, b, b.tangent, chosen)
}
