package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/classifier"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/riemann"
)

// A fit is a model in the making, and what it makes of every block of the sample.
type fit struct {
	*space
	model          *models.Model
	learn, heldOut []view
	atomClasses    []int // from which each atom was seeded
	features       []classifier.Vector
	novelties      []float32
}

// newFit learns a dictionary from some views, and codes the sample over it.
func (f *space) newFit(ctx context.Context, learn, heldOut []view, perClass int, o *Options) (*fit, error) {
	m := &models.Model{
		Preset: o.Name, Descriptor: f.descriptor, SeesChart: o.SeesChart,
		Lambda: o.Coding.Lambda, Locality: o.Coding.Locality, Nearest: o.Coding.Nearest,
	}
	t := &fit{space: f, model: m, learn: learn, heldOut: heldOut}
	var projection []float32
	if o.ChartDim > 0 {
		var err error
		if projection, err = f.projection(forBlocks(learn), o.ChartDim); err != nil {
			return nil, err
		}
	}
	if m.Nearest > 0 || m.SeesChart {
		m.Chart = &riemann.Chart{Origin: f.origin, Projection: projection}
	}
	if err := t.seedAtoms(ctx, projection, perClass, o.Seed); err != nil {
		return nil, err
	}
	if err := t.refineAtoms(ctx, o.Rounds); err != nil {
		return nil, err
	}
	return t, t.encode(ctx)
}

// seedAtoms clusters each class in the chart, and makes an atom of each cluster's mean.
func (t *fit) seedAtoms(ctx context.Context, projection []float32, perClass int, seed uint64) error {
	const (
		pointsPerAtom = 100 // are enough to place it
		minCluster    = 4   // on average; an atom for each point would flatter the training blocks
		lloydRounds   = 10
	)
	m := t.descriptor.Manifold()
	atoms := make([][]float64, len(t.pictures))
	err := parallel.For(ctx, len(atoms), func(class int) error {
		points, _ := t.pick(slices.DeleteFunc(forBlocks(t.learn), func(v view) bool { return v.class != class }), pointsPerAtom*perClass)
		tangents := t.rows(points)
		coordinates := project(tangents, projection, t.dim)
		_, clusters := riemann.KMeans(coordinates, len(coordinates)/len(points),
			max(1, min(perClass, len(points)/minCluster)), lloydRounds, rand.New(rand.NewPCG(seed, uint64(class))))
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
func (t *fit) refineAtoms(ctx context.Context, rounds int) error {
	const maxPoints = 2000
	if rounds > 0 {
		chosen, _ := t.pick(forBlocks(t.learn), maxPoints)
		var points []float64
		for _, i := range chosen {
			points = append(points, riemann.Convert[float64](t.point(i))...)
		}
		learner := riemann.NewLearner(t.model.Dictionary(), t.model.Coding(), points)
		for range rounds {
			if _, err := learner.Round(ctx); err != nil {
				return err
			}
		}
	}
	t.model.Atoms = riemann.Convert[float64](riemann.Convert[float32](t.model.Atoms))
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

// frameProblem returns the views that the fit learns from, each pooled and
// standardised, and the function that makes a classifier of those take plain ones.
func (t *fit) frameProblem() (classifier.Problem, func(*classifier.Linear) *classifier.Linear) {
	layout := t.model.Layout()
	p := classifier.Problem{Classes: len(t.pictures), Features: layout.FrameLen()}
	for _, v := range t.learn {
		if pool := t.pool(layout, v); pool.Len() >= models.MinPool {
			p.Examples, p.Labels = append(p.Examples, classifier.Dense(pool.Summary())), append(p.Labels, v.class)
		}
	}
	means, scales := make([]float32, p.Features), make([]float32, p.Features)
	n := float32(len(p.Examples))
	for _, x := range p.Examples {
		for i, v := range x.Values {
			means[i] += v / n
		}
	}
	for _, x := range p.Examples {
		for i, v := range x.Values {
			scales[i] += (v - means[i]) * (v - means[i]) / n
		}
	}
	// The coordinates, the code and the variances each get a total variance of their own.
	from := 0
	for g, size := range []int{layout.Coordinates, layout.Atoms, layout.Coordinates} {
		weight := []float64{K("w0", 1), K("w1", 0.5), K("w2", 0.7)}[g]
		group := scales[from : from+size]
		var mean float32
		for _, v := range group {
			mean += v / float32(size)
		}
		z := float32([]float64{K("z0", 0.8), 0, 0}[g])
		for i, v := range group {
			group[i] = float32(weight / math.Sqrt(float64(size)*float64(z*v+(1-z)*mean)+1e-9))
		}
		from += size
	}
	for _, x := range p.Examples {
		for i, v := range x.Values {
			x.Values[i] = (v - means[i]) * scales[i]
		}
	}
	return p, func(l *classifier.Linear) *classifier.Linear {
		weights := l.Weights()
		biases := weights[p.Features*p.Classes:]
		for i := range p.Features * p.Classes {
			weights[i] *= scales[i/p.Classes]
			biases[i%p.Classes] -= weights[i] * means[i/p.Classes]
		}
		return classifier.NewLinear(p.Classes, weights)
	}
}

// forBlocks returns a copy of views without those that only frames learn from.
func forBlocks(views []view) []view {
	return slices.DeleteFunc(slices.Clone(views), func(v view) bool { return v.kind == rescaled })
}

func (t *fit) pool(layout models.Layout, views ...view) *models.Pool {
	pool := layout.NewPool()
	for _, v := range views {
		for _, x := range t.features[v.from:v.to] {
			pool.Add(x)
		}
	}
	return pool
}
