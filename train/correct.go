package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"streamcode/classifier"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// CheckCorrectable returns the reason why Correct cannot continue from m, if there is one.
func CheckCorrectable(m *models.Model) error {
	switch {
	case len(m.Classes) == 1:
		return errors.New("a detector is corrected by saying that a frame is fine or has a defect")
	case m.Codebook.Rule != riemann.Affine:
		return errors.New("the atoms of a Euclidean rule belong to no class, so its model cannot be corrected")
	}
	return nil
}

// Correct returns o.From, taught a few more examples; o comes from [Resume].
// Unlike Train, it needs no examples of the classes that are to stay as they are.
//
// The examples that the old model gets wrong, or does not know, get atoms of their
// own. Then the weights of the atoms move, but not those of the chart. As a block
// is coded over the atoms near it, the model changes only for blocks that are like
// its mistakes.
func Correct(ctx context.Context, data Dataset, o Options) (*models.Model, error) {
	old := o.From
	o.Forget = true // as far as prepare is concerned
	if err := cmp.Or(CheckCorrectable(old), o.prepare(data.Classes)); err != nil {
		return nil, err
	}
	data = data.Preprocess(o.Preprocessing)
	o.Preprocessing = data.Preprocessing
	describer, err := o.Describer(data)
	if err != nil {
		return nil, err
	}
	s, err := sample.Collect(ctx, data, describer, sample.Options{
		Blocks: o.Blocks, Augmentation: o.Augmentation, Seed: o.Seed, Skipped: o.Skipped, Progress: func(int, int) {},
	})
	if err != nil {
		return nil, err
	}
	addClassesOf(old, s)
	s.Descriptor = old.Descriptor
	var wrong sample.Crops
	if old.Rejection != nil {
		if wrong, err = addMislabelled(ctx, s, data, &o); err != nil {
			return nil, err
		}
	}
	m, err := correct(ctx, old.WithClasses(s.Classes[len(old.Classes):]), s, wrong, o.Seed)
	if err != nil {
		return nil, err
	}
	m.Preprocessing, m.Card.Pictures = data.Preprocessing, s.Pictures
	return m, m.Validate()
}

// correct teaches old the sample. It gives atoms to the crops that are known to be
// wrong, and to the mistakes of old's block classifier.
func correct(ctx context.Context, old *models.Model, s *sample.Sample, wrong sample.Crops, seed uint64) (*models.Model, error) {
	const atomsPerClass = 12
	examples := s.Crops.Unscaled()
	addPointsBetweenAtoms(old, s, seed)
	t, err := flattenFor(old)(ctx, s)
	if err != nil {
		return nil, err
	}
	before, err := predict(ctx, old, t)
	if err != nil {
		return nil, err
	}
	// A context net is often right where the block classifier is wrong, and it needs the scores that it was trained on.
	keepsContextNet := old.Rejection != nil && old.Masks != nil
	if !keepsContextNet {
		wrong = append(wrong, mistakes(before, examples)...)
	}
	added, err := clusterClasses(atomsPerClass, 0, seed)(ctx, t, wrong, old.Codebook.Chart)
	if err != nil {
		return nil, err
	}
	m, err := withAtoms(old, rounded(added.atoms))
	if err != nil {
		return nil, err
	}
	after, err := encode(ctx, m, t)
	if err != nil {
		return nil, err
	}

	// A new atom reaches half as far again as its typical block, and no less far than an old one.
	gaps := typicalGaps(after, examples, m.Dictionary().Len())
	usual := float32(models.Median(slices.Clone(old.Novelty.Radii)))
	for _, gap := range gaps[len(old.Novelty.Radii):] {
		m.Novelty.Radii = append(m.Novelty.Radii, max(1.5*gap, usual))
	}
	m.Smoothness = widened(old.Smoothness, examples, len(s.Classes))

	var targets []target
	for _, crop := range s.Crops.Unscaled() {
		for i := crop.From; i < crop.To; i++ {
			next := target{after[i].Features, crop.Class, 1}
			answer, margin := classifier.Best(old.Block.Linear.Scores(nil, before[i].Features)) // which may be unknown
			if crop.Class == sample.NoClass {
				next.class = answer
			}
			if next.class == answer { // what was right need only stay as it was
				next.margin = min(margin, 1)
			}
			targets = append(targets, next)
		}
	}
	firstLearned := old.BlockFeatures() // the first new atom
	if !keepsContextNet {
		firstLearned -= old.Dictionary().Len()
	}
	m.Block.Linear = learnLastFeatures(m.Block.Linear, firstLearned, targets, seed)
	return m, nil
}

// addClassesOf renumbers the classes of a sample, so that those of old come first, in their order.
func addClassesOf(old *models.Model, s *sample.Sample) {
	classes, pictures := slices.Clone(old.Classes), slices.Clone(old.Card.Pictures)
	renumbered := make([]int, len(s.Classes))
	for i, name := range s.Classes {
		if !slices.Contains(classes, name) {
			classes, pictures = append(classes, name), append(pictures, 0)
		}
		renumbered[i] = slices.Index(classes, name)
		pictures[renumbered[i]] += s.Pictures[i]
	}
	for i := range s.Crops {
		s.Crops[i].Class = renumbered[s.Crops[i].Class]
	}
	s.Classes, s.Pictures = classes, pictures
}

// addPointsBetweenAtoms adds points without a class, which stand for all that old was taught, and are to keep its labels.
func addPointsBetweenAtoms(old *models.Model, s *sample.Sample, seed uint64) {
	const numPoints = 3000
	atoms, rng := old.Dictionary(), rand.New(rand.NewPCG(seed, 0))
	size, dim := atoms.Manifold.Dims()
	point, tangent := make([]float64, size), make([]float64, dim)
	for i := range numPoints {
		from := atoms.Atom(i % atoms.Len())
		atoms.Manifold.Log(tangent, from, atoms.Atom(rng.IntN(atoms.Len())))
		floats.Scale(rng.Float64()/2, tangent)
		atoms.Manifold.Exp(point, from, tangent)
		s.Add(slices.Repeat(riemann.Convert[float32](point), old.Descriptor.Samples()), sample.Crop{Class: sample.NoClass})
	}
}

// predict codes and scores every block of a sample.
func predict(ctx context.Context, m *models.Model, t *tangents) (codedBlocks, error) {
	blocks, err := encode(ctx, m, t)
	for i := 0; i < len(blocks) && err == nil; i++ {
		m.Score(&blocks[i])
	}
	return blocks, err
}

// mistakes returns a crop for each block that is unknown, or has another class than its own.
func mistakes(blocks codedBlocks, crops sample.Crops) (wrong sample.Crops) {
	for _, crop := range crops {
		for i := crop.From; i < crop.To; i++ {
			if blocks[i].Class != crop.Class || blocks[i].Novelty > 1 {
				wrong = append(wrong, sample.Crop{From: i, To: i + 1, Class: crop.Class})
			}
		}
	}
	return wrong
}

// addMislabelled labels the data's pictures with o.From. It adds the blocks that are wrong to s, and
// returns their crops. The block classifier alone cannot tell them, as floors and context overrule it.
func addMislabelled(ctx context.Context, s *sample.Sample, data Dataset, o *Options) (sample.Crops, error) {
	l, err := pipeline.NewLabeller(o.From, pipeline.Options{Find: o.Find})
	if err != nil {
		return nil, err
	}
	first := len(s.Crops)
	var r pipeline.Result
	for _, item := range data.Items {
		class := slices.Index(s.Classes, data.Classes[item.Class])
		pictures, _ := item.Load() // sampling has reported those that are unusable
		for _, p := range pictures {
			if p.Image.CheckSize() != nil {
				continue
			}
			if err := cmp.Or(ctx.Err(), l.Process(&r, &pipeline.Frame{Image: p.Image, Preprocessed: true})); err != nil {
				return nil, err
			}
			length := len(r.Points) / len(r.Blocks)
			for i, shown := range p.Shown() {
				if label := r.Blocks[i].Label; shown && label != pipeline.Empty && int(label) != class {
					s.Add(r.Points[i*length:][:length], sample.Crop{Class: class})
				}
			}
		}
	}
	return slices.Clone(s.Crops[first:]), nil
}

// withAtoms returns a copy of old with more atoms, which lack their radii. A new atom weighs as its own code did.
func withAtoms(old *models.Model, atoms []float64) (*models.Model, error) {
	m := old.WithThreshold(1) // a copy with radii of its own
	m.Codebook.Atoms, m.Card.HeldOut = slices.Concat(old.Codebook.Atoms, atoms), nil
	predictor, err := models.NewPredictor(old)
	if err != nil {
		return nil, err
	}
	rows := slices.Collect(slices.Chunk(old.Block.Linear.Weights(), old.Outputs()))
	rows, biases := rows[:len(rows)-1:len(rows)-1], rows[len(rows)-1]
	firstAtom := old.BlockFeatures() - old.Dictionary().Len()
	var prediction models.Prediction
	for j := old.Dictionary().Len(); j < m.Dictionary().Len(); j++ {
		predictor.Encode(&prediction, slices.Repeat(riemann.Convert[float32](m.Dictionary().Atom(j)), old.Descriptor.Samples()))
		code, row := prediction.Blocks[0].Features, make([]float32, old.Outputs())
		for k, feature := range code.Features {
			for class := 0; class < len(row) && int(feature) >= firstAtom; class++ {
				row[class] += code.Values[k] * rows[feature][class]
			}
		}
		rows = append(rows, row)
	}
	m.Block.Linear = classifier.NewLinear(old.Outputs(), slices.Concat(append(rows, biases)...))

	if m.Kernel != nil && m.Kernel.Linear.Features() > len(m.Kernel.Exemplars)/len(m.Kernel.Centre) { // it sees the code
		m.Kernel, m.Frame = nil, models.FrameRule{Sharpness: m.Block.Sharpness}
	}
	if old.Rejection != nil {
		rejection := *old.Rejection
		rejection.Corrections += m.Dictionary().Len() - old.Dictionary().Len()
		m.Rejection = &rejection
	}
	return m, nil
}

// A target asks that a class lead all others by a margin.
type target struct {
	features classifier.Vector
	class    int
	margin   float32
}

// learnLastFeatures returns l with new weights for the features from first on,
// which passive-aggressive steps (Crammer et al., 2006) move towards the targets.
func learnLastFeatures(l *classifier.Linear, first int, targets []target, seed uint64) *classifier.Linear {
	const passes, firstStep = 10, 2
	weights, classes, rng := l.Weights(), l.Classes(), rand.New(rand.NewPCG(seed, 1))
	scores := make([]float32, classes)
	for pass := range passes {
		for _, i := range rng.Perm(len(targets)) {
			t, norm := &targets[i], float32(0)
			copy(scores, weights[len(weights)-classes:])
			for k, feature := range t.features.Features {
				value := t.features.Values[k]
				for class, weight := range weights[int(feature)*classes:][:classes] {
					scores[class] += value * weight
				}
				if int(feature) >= first {
					norm += value * value
				}
			}
			own := scores[t.class]
			scores[t.class] = -math.MaxFloat32
			rival, _ := classifier.Best(scores)
			shortfall := t.margin - (own - scores[rival])
			if shortfall <= 0 || norm == 0 {
				continue
			}
			step := min(shortfall/(2*norm), firstStep/float32(1+pass))
			for k, feature := range t.features.Features {
				if int(feature) >= first {
					weights[int(feature)*classes+t.class] += step * t.features.Values[k]
					weights[int(feature)*classes+rival] -= step * t.features.Values[k]
				}
			}
		}
	}
	return classifier.NewLinear(classes, weights)
}

// widened returns limits of smoothness that also allow the examples.
func widened(old models.Smoothness, examples sample.Crops, numClasses int) models.Smoothness {
	if old == nil {
		return nil
	}
	all := smoothness(examples, numClasses)
	for class, crops := range examples.ByClass(numClasses)[:len(old)] {
		now, before := &all[class], old[class]
		if len(crops) == 0 {
			*now = before
		}
		now.LeastContrast = min(now.LeastContrast, before.LeastContrast)
		now.Darkest, now.Brightest = min(now.Darkest, before.Darkest), max(now.Brightest, before.Brightest)
	}
	return all
}
