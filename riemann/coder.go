package riemann

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"streamcode/internal/simd"
)

// Coding says which code a point gets; see the package comment for the objective.
type Coding struct {
	// Rule is the kind of code. The Euclidean ones need Chart, and ignore
	// Locality and Nearest.
	Rule Rule

	// Pool, if above 1, gives each run of that many points one code: the mean
	// of theirs or, for the Lasso, whose signs would cancel, of their magnitudes.
	Pool int

	// Lambda is λ, the weight of ‖w‖₁. As the weights sum to 1, it only
	// discourages negative ones. 0.5 to 1 suits region covariances.
	Lambda float64

	// Locality is μ. It penalises distant atoms, so that codes use near ones.
	Locality float64

	// Nearest, if positive, restricts each code to that many atoms: the nearest
	// in Chart. A fixed number of ADMM steps comes within a few per cent of
	// the optimum. Zero codes exactly.
	Nearest int

	// InChart, with Nearest, takes logₓ(a) to be the difference of a and x in Chart.
	// A point then needs one logarithm, and not one more for each of its atoms.
	InChart bool

	// AtOrigin is like InChart, but takes the difference before Chart's projection,
	// which may lose much if it was learned from few points.
	AtOrigin bool

	// Chart is needed where Nearest is positive.
	Chart *Chart

	// KeepTangents asks for Codes.Tangents, which needs Chart.
	KeepTangents bool
}

// cost returns the price of a unit of weight on an atom at the given squared distance.
func (c Coding) cost(squared float64) float64 { return c.Lambda + c.Locality*squared }

// Objective returns the value that the code of x minimises, in float64.
func (c Coding) Objective(d Dictionary, x []float64, code Code) float64 {
	objective, _, _ := c.evaluate(d, x, code)
	return objective
}

// evaluate also returns the logarithms of the code's atoms, and their weighted sum.
func (c Coding) evaluate(d Dictionary, x []float64, code Code) (objective float64, logs, residual []float64) {
	_, dim := d.Manifold.Dims()
	logs, residual = make([]float64, len(code.Atoms)*dim), make([]float64, dim)
	d.Manifold.Log(logs, x, d.support(code))
	for j, w := range code.Weights {
		v := row(logs, j, dim)
		floats.AddScaled(residual, float64(w), v)
		objective += c.cost(floats.Dot(v, v)) * math.Abs(float64(w))
	}
	return objective + floats.Dot(residual, residual), logs, residual
}

// A Coder codes points over a dictionary. It is safe for concurrent use.
type Coder struct {
	pool         int
	magnitudes   bool
	workspaces   sync.Pool
	keepTangents bool
}

// A solver codes the points of a batch, given their chart coordinates if any.
type solver interface {
	solve(dst *Codes, b *batch, n int, coordinates []simd.Vec)
}

type workspace struct {
	batch  *batch
	mapper *mapper // nil without a chart
	solver solver
	pooler pooler
}

// NewCoder prepares to code over d's atoms as they are now.
func NewCoder(d Dictionary, c Coding) (*Coder, error) {
	if err := c.Check(d); err != nil {
		return nil, fmt.Errorf("riemann: %w", err)
	}
	newSolver := newExactSolvers
	if c.Rule != Affine {
		newSolver = newFlatSolvers
	} else if c.Nearest > 0 {
		newSolver = newLocalSolvers
	}
	solvers, coder := newSolver(d, c), &Coder{pool: c.Pool, magnitudes: c.Rule == Lasso, keepTangents: c.KeepTangents}
	coder.workspaces.New = func() any {
		w := &workspace{batch: newBatch(d.Manifold), solver: solvers(), pooler: pooler{sums: make([]float32, d.Len())}}
		if c.Chart != nil {
			w.mapper = newMapper(c.Chart, d.Manifold, w.batch)
		}
		return w
	}
	return coder, nil
}

// Check reports the first reason why c cannot code over d.
func (c Coding) Check(d Dictionary) error {
	switch {
	case d.Len() < 1 || d.Len() > MaxAtoms:
		return fmt.Errorf("a dictionary has 1 to %d atoms, not %d", MaxAtoms, d.Len())
	case !(c.Lambda >= 0 && c.Locality >= 0 && c.Nearest >= 0):
		return errors.New("a coding's settings cannot be negative")
	case c.Rule != Affine && !slices.Contains(FlatRules, c.Rule):
		return fmt.Errorf("there is no coder %q", c.Rule)
	case c.Rule != Affine && c.Chart == nil:
		return fmt.Errorf("the coder %q needs a chart", c.Rule)
	case c.Nearest > 0 && c.Chart == nil:
		return errors.New("coding over the nearest atoms needs a chart")
	}
	for j := range d.Len() {
		if err := d.Manifold.Check(d.Atom(j)); err != nil {
			return fmt.Errorf("atom %d: %w", j, err)
		}
	}
	if c.Chart != nil {
		if err := d.Manifold.Check(c.Chart.Origin); err != nil {
			return fmt.Errorf("the chart's origin: %w", err)
		}
	}
	return nil
}

// Encode appends the codes of points to dst. It allocates only to grow dst.
func (c *Coder) Encode(dst *Codes, points []float32) {
	w := c.workspaces.Get().(*workspace)
	defer c.workspaces.Put(w)
	if c.pool <= 1 {
		c.encode(w, dst, points)
		return
	}
	for run := range slices.Chunk(points, c.pool*w.batch.size) {
		c.encode(w, &w.pooler.single, run)
		w.pooler.pool(dst, c.magnitudes)
	}
}

func (c *Coder) encode(w *workspace, dst *Codes, points []float32) {
	if w.mapper != nil { // grown once, which leaves no garbage
		room := count(points, w.batch.size) + simd.Lanes
		dst.Coordinates = slices.Grow(dst.Coordinates, room*len(w.mapper.coordinates))
		if c.keepTangents {
			dst.Tangents = slices.Grow(dst.Tangents, room*w.batch.dim)
		}
	}
	for len(points) > 0 {
		n := w.batch.load(points)
		var coordinates []simd.Vec
		if w.mapper != nil {
			coordinates = w.mapper.locate(w.batch)
			dst.Coordinates = simd.AppendRows(dst.Coordinates, coordinates, n)
			if c.keepTangents {
				dst.Tangents = simd.AppendRows(dst.Tangents, w.batch.tangent, n)
			}
		}
		w.solver.solve(dst, w.batch, n, coordinates)
		points = points[n*w.batch.size:]
	}
}

// atomTargets returns each part's atoms in the form of targets, in groups of eight.
func atomTargets(d Dictionary) [][]simd.Vec {
	b := newBatch(d.Manifold)
	targets := make([][]simd.Vec, len(b.parts))
	for atoms := Convert[float32](d.Atoms); len(atoms) > 0; {
		atoms = atoms[b.load(atoms)*b.size:]
		for i, p := range b.parts {
			targets[i] = append(targets[i], p.asTarget...)
		}
	}
	return targets
}
