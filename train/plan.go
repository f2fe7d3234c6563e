package train

import (
	"cmp"
	"context"

	"streamcode/models"
	"streamcode/plugins"
	"streamcode/points"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// A plan holds the stages that a training will run.
type plan struct {
	template models.Model // the settings that every fold's model starts with

	flatten    func(context.Context, *sample.Sample) (*tangents, error)
	chart      chartStage
	dictionary dictionaryStage
	refine     refineStage  // may be nil
	scaling    scalingStage // may be nil
	kernel     bool         // a kernel classifier may label frames
	keepFolds  bool         // a detector or a mask stage needs the models of the folds

	seed     uint64
	progress progress
}

// newPlan chooses the stages for a sample. It is the one place that knows the modes of training.
func newPlan(s *sample.Sample, o *Options) (*plan, error) {
	p := defaultPlan(s, o)
	if s.Unit == models.OnPoints {
		p.adaptToPoints(s.Descriptor, o)
	}
	if s.Descriptor.Network() != nil {
		p.adaptToNetwork(s.Descriptor, o)
	}
	if o.Coding.Rule != riemann.Affine {
		p.adaptToEuclideanRule(o)
	}
	if o.SeesChart { // which is whitened already
		p.scaling = nil
	}
	if o.From != nil {
		return p, p.continueFrom(o.From, s)
	}
	return p, nil
}

// needsPoints reports whether any stage after flatten reads the points, and not only their tangents.
func (p *plan) needsPoints() bool { return p.refine != nil || !needsOnlyTangents(&p.template.Codebook) }

// defaultPlan is for pictures, coded on their manifold.
func defaultPlan(s *sample.Sample, o *Options) *plan {
	c := o.Coding
	p := &plan{
		template: models.Model{
			Preset: o.Name, Classes: s.Classes, Preprocessing: o.Preprocessing,
			Context:  o.Context && len(s.Classes) > 1 && s.Unit != models.OnPoints,
			Card:     models.Card{Seed: o.Seed, Augmented: o.Augmentation == Full},
			Codebook: models.Codebook{Rule: c.Rule, Lambda: c.Lambda, Locality: c.Locality, Nearest: c.Nearest, InChart: c.InChart, AtOrigin: c.AtOrigin},
			Block:    models.BlockClassifier{SeesChart: o.SeesChart},
		},
		flatten:    flattenAtMean,
		dictionary: clusterClasses(atomsPerClass(s, o), o.Atoms, o.Seed),
		scaling:    tangentScaling(false),
		keepFolds:  models.IsDetector(s.Classes) || len(s.Scenes) > 0,
		seed:       o.Seed,
		progress:   o.Progress,
	}
	if o.Rounds > 0 {
		p.refine = learnInRounds(o.Rounds)
	}
	hasChart := o.ChartDim > 0 || c.Nearest > 0 || o.SeesChart
	switch {
	case o.ChartDim > 0:
		p.flatten = flattenAndBalance
		p.chart = projectedChart(discriminants(chartDim(s.Classes, o), 0))
	case hasChart:
		p.chart = identityChart
	default:
		p.chart = noChart
	}
	// One picture of a class says nothing of how its pictures vary.
	p.kernel = hasChart && len(s.Classes) > 1 && len(s.Classes) <= maxExemplars && s.Unit != sample.PartsOfPictures
	return p
}

func chartDim(classes []string, o *Options) int {
	if models.IsDetector(classes) { // a defect may show in any direction
		return 2 * o.ChartDim
	}
	return o.ChartDim
}

func atomsPerClass(s *sample.Sample, o *Options) int {
	const blocksPerAtom, fewAtoms = 1500, 8
	numClasses := len(s.Classes)
	switch {
	case o.Atoms > 0:
		return (o.Atoms + numClasses - 1) / numClasses
	case models.IsDetector(s.Classes): // few atoms leave a defect nowhere to hide
		return min(max(s.Len()/blocksPerAtom, 4), o.MaxAtoms)
	}
	return min(o.AtomsPerClass, max(o.MaxAtoms/numClasses, fewAtoms), riemann.MaxAtoms/numClasses)
}

// adaptToPoints allows for points that are few, and may be very long.
func (p *plan) adaptToPoints(d models.Descriptor, o *Options) {
	size, dim := d.Manifold().Dims()
	if o.ChartDim > 0 {
		project := discriminants(chartDim(p.template.Classes, o), 1)
		if dim > maxDense {
			project = inLeadingSubspace(project)
		}
		if d[0].Manifold == plugins.Euclidean {
			project = standardised(project)
		}
		p.chart = projectedChart(project)
	}
	// A chart that is learned from few points loses what the true logarithms keep.
	// Those of large matrices cost too much, and the tangents at the origin do as well.
	book := &p.template.Codebook
	book.AtOrigin = book.AtOrigin || book.InChart && isLargeMatrix(d)
	book.InChart = false
	p.scaling = tangentScaling(dim > maxDense)
	if isLargeMatrix(d) && o.Rounds > 0 {
		p.refine = learnOnline(largeMatrixNumbers/size, o.Seed)
	}
}

// The logarithms of large matrices cost too much for rounds of dictionary
// learning. They get one online pass over this many numbers.
const largeMatrixNumbers = 1 << 15

func isLargeMatrix(d models.Descriptor) bool {
	return d[0].Name == points.Name && d[0].Manifold == plugins.SPD && d[0].Size > 12
}

// adaptToEuclideanRule codes whitened tangents over atoms that all classes share.
func (p *plan) adaptToEuclideanRule(o *Options) {
	p.chart = whiteningChart(o.Whiten)
	p.dictionary = sharedAtoms(o.Coding, cmp.Or(o.Atoms, o.MaxAtoms), o.Seed)
	p.refine = nil
	p.scaling = codeScaling
	p.kernel = false
}

// continueFrom keeps old's metric, chart and atoms. A class without atoms gets new
// ones, and then all move a little towards the sample.
func (p *plan) continueFrom(old *models.Model, s *sample.Sample) error {
	s.Descriptor = old.Descriptor
	p.template.Card.Description, p.template.Card.Credits = old.Card.Description, old.Card.Credits
	p.flatten = flattenFor(old)
	p.chart = func(*tangents, sample.Crops) (*riemann.Chart, error) { return old.Codebook.Chart, nil }

	if old.Codebook.Rule != riemann.Affine { // whose atoms belong to no class, and stay as they are
		p.dictionary = func(context.Context, *tangents, sample.Crops, *riemann.Chart) (dictionary, error) {
			return dictionary{atoms: old.Codebook.Atoms, leastRadii: old.Novelty.Radii}, nil
		}
		return nil
	}
	inherited, err := inheritAtoms(old, s)
	p.dictionary = extending(inherited, p.dictionary)
	numPoints := 8 * onlineBatch
	if isLargeMatrix(s.Descriptor) {
		numPoints = largeMatrixNumbers / s.Descriptor[0].PointLen()
	}
	p.refine = learnOnline(numPoints, p.seed)
	return err
}

// flattenFor returns the stage that takes tangents where old's chart does.
func flattenFor(old *models.Model) func(context.Context, *sample.Sample) (*tangents, error) {
	chart := old.Codebook.Chart
	if chart == nil {
		return flattenAtMean
	}
	return func(ctx context.Context, s *sample.Sample) (*tangents, error) { return flattenAt(ctx, s, chart.Origin) }
}
