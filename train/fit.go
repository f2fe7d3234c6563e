package train

import (
	"context"
	"math/rand/v2"
	"slices"

	"streamcode/classifier"
	"streamcode/internal/linalg"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/riemann"
)

// A fit is a model in the making, and what it makes of every block of the sample.
type fit struct {
	*space
	split
	model       *models.Model
	atomClasses []int // from which each atom was seeded; nil if the classes share them
	features    []classifier.Vector
	novelties   []float32
}

// newFit learns a dictionary from some views, and codes the sample over it.
func (f *space) newFit(ctx context.Context, s split, perClass int, o *Options) (*fit, error) {
	m := &models.Model{
		Preset: o.Name, Descriptor: f.descriptor, SeesChart: o.SeesChart,
		Rule: o.Coding.Rule, Lambda: o.Coding.Lambda, Locality: o.Coding.Locality, Nearest: o.Coding.Nearest,
	}
	t := &fit{space: f, split: s, model: m}
	var err error
	switch {
	case o.From != nil:
		err = t.resume(ctx, perClass, o)
	case m.Rule != riemann.Affine:
		err = t.learnFlat(ctx, o)
	default:
		if m.Nearest > 0 || m.SeesChart {
			m.Chart = &riemann.Chart{Origin: f.origin, Projection: s.projection}
		}
		if err = t.seedAtoms(ctx, perClass, o); err == nil {
			err = t.refineAtoms(ctx, o)
		}
	}
	if err != nil {
		return nil, err
	}
	return t, t.encode(ctx)
}

// seedAtoms clusters each class in the chart, and makes an atom of each cluster's mean.
func (t *fit) seedAtoms(ctx context.Context, perClass int, o *Options) error {
	const (
		pointsPerAtom = 100 // are enough to place it
		minCluster    = 4   // on average; an atom for each point would flatter the training blocks
		lloydRounds   = 10
	)
	m := t.descriptor.Manifold()
	atoms, views := make([][]float64, len(t.pictures)), make([][]view, len(t.pictures))
	for _, v := range forBlocks(t.learn) {
		views[v.class] = append(views[v.class], v)
	}
	err := parallel.For(ctx, len(atoms), func(class int) error {
		if t.inherited != nil && t.inherited[class] != nil {
			for _, j := range t.inherited[class] {
				atoms[class] = append(atoms[class], o.From.Dictionary().Atom(j)...)
			}
			return nil
		}
		points, _ := t.pick(views[class], pointsPerAtom*perClass)
		tangents := t.rows(points)
		coordinates := tangents
		if t.projection != nil {
			coordinates = linalg.Products(tangents, t.projection, t.dim)
		}
		k := min(perClass, len(points)/minCluster)
		if o.Atoms > 0 {
			k = min((o.Atoms+class)/len(atoms), len(points)/2)
		}
		_, clusters := riemann.KMeans(coordinates, len(coordinates)/len(points), max(1, k), lloydRounds, rand.New(rand.NewPCG(o.Seed, uint64(class))))
		means := riemann.Convert[float64](riemann.Centroids(tangents, t.dim, clusters))
		atoms[class] = make([]float64, len(means)/t.dim*t.size)
		m.Exp(atoms[class], t.origin, means)
		return nil
	})
	t.model.Atoms = slices.Concat(atoms...)
	for class := range atoms {
		t.atomClasses = append(t.atomClasses, slices.Repeat([]int{class}, len(atoms[class])/t.size)...)
	}
	return err
}

// refineAtoms runs dictionary learning, and rounds the atoms as the coder will.
func (t *fit) refineAtoms(ctx context.Context, o *Options) error {
	const maxPoints = 2000
	if o.Rounds > 0 && t.costly() {
		return t.nudgeAtoms(ctx, o.Seed)
	}
	if o.Rounds > 0 {
		chosen, _ := t.pick(forBlocks(t.learn), maxPoints)
		learner := riemann.NewLearner(t.model.Dictionary(), t.model.Coding(), t.gather(chosen))
		for range o.Rounds {
			if _, err := learner.Round(ctx); err != nil {
				return err
			}
		}
	}
	t.model.Atoms = rounded(t.model.Atoms)
	return nil
}

// encode fills in the features and novelties of all blocks.
func (t *fit) encode(ctx context.Context) error {
	coder, err := riemann.NewCoder(t.model.Dictionary(), t.model.Coding())
	if err != nil {
		return err
	}
	layout := t.model.Layout()
	t.features = make([]classifier.Vector, t.blocks())
	all := riemann.Codes{Nearest: make([]int32, t.blocks()*t.samples), Gaps: make([]float32, t.blocks()*t.samples)}
	err = parallel.Split(ctx, t.blocks(), func(_, from, to int) {
		var codes riemann.Codes
		var x classifier.Vector
		coder.Encode(&codes, t.points[from*t.blockLen:to*t.blockLen])
		copy(all.Nearest[from*t.samples:], codes.Nearest)
		copy(all.Gaps[from*t.samples:], codes.Gaps)
		for block := from; block < to; block++ {
			x = layout.Features(x, &codes, block-from)
			t.features[block] = classifier.Vector{Features: slices.Clone(x.Features), Values: slices.Clone(x.Values)}
		}
	})
	if err != nil {
		return err
	}
	t.measureRadii(&all)
	return nil
}

// blockProblem returns the blocks that the fit learns from.
func (t *fit) blockProblem() classifier.Problem {
	p := classifier.Problem{Classes: len(t.pictures), Features: t.model.Layout().BlockLen()}
	for _, v := range forBlocks(t.learn) {
		p.Examples = append(p.Examples, t.features[v.from:v.to]...)
		p.Labels = append(p.Labels, slices.Repeat([]int{v.class}, v.to-v.from)...)
	}
	return p
}

// forBlocks returns a copy of views without those that only frames learn from.
func forBlocks(views []view) []view {
	return slices.DeleteFunc(slices.Clone(views), func(v view) bool { return v.kind == rescaled })
}

// pool pools the blocks of some views.
func (t *fit) pool(views ...view) *models.Pool {
	pool, perBlock := t.model.NewPool(), t.samples*t.dim
	for _, v := range views {
		for block := v.from; block < v.to; block++ {
			pool.Add(t.features[block], t.tangents[block*perBlock:][:perBlock])
		}
	}
	return pool
}
