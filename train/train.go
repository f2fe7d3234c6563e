// Package train teaches a model from labelled pictures.
//
// It describes a bounded sample of blocks, some as a camera might distort them,
// and splits the pictures into three folds. One fold picks the size of the
// dictionary and the classifiers' costs. The other two, which had no say in
// that, give the held-out score. All three calibrate the confidences and the
// thresholds for unknown. The model that is returned learns from everything.
package train

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/riemann"
)

// Options say how to train.
type Options struct {
	Preset
	Seed uint64

	// Atoms, if positive, fixes the size of the dictionary, as far as the data allow.
	Atoms int

	// From is the model to continue from; see Resume. The data must have all its
	// classes, unless Forget lets those go that it lacks.
	From   *models.Model
	Forget bool

	// Find makes the extractors. Nil means pipeline.FindBuiltin.
	Find plugins.Finder

	// Progress, if set, hears how many of a stage's steps are done.
	Progress func(stage string, done, total int)
	// Skipped, if set, hears of each item that cannot be used.
	Skipped func(item Item, err error)

	reporting *sync.Mutex // the two above are called one at a time
}

// stage starts a stage, and returns the function that counts a step.
func (o *Options) stage(name string, total int) (advance func()) {
	done := -1
	advance = func() {
		o.reporting.Lock()
		defer o.reporting.Unlock()
		if done++; o.Progress != nil {
			o.Progress(name, done, total)
		}
	}
	advance()
	return advance
}

func (o *Options) skip(item Item, err error) {
	o.reporting.Lock()
	defer o.reporting.Unlock()
	if o.Skipped != nil {
		o.Skipped(item, err)
	}
}

// maxNumbers bounds the memory of the sample, however long its descriptors are.
const maxNumbers = 32 << 20

// Train returns a model of the dataset. The same data and options give the same
// model, on any number of cores.
func Train(ctx context.Context, data Dataset, o Options) (*models.Model, error) {
	if err := o.checkClasses(data.Classes); err != nil {
		return nil, err
	}
	o.reporting = new(sync.Mutex)
	describer, err := o.Describer(data)
	if err != nil {
		return nil, err
	}
	descriptor := describer.Descriptor()
	size, _ := descriptor.Manifold().Dims()
	work := assign(data, min(o.Blocks, maxNumbers/(size*descriptor.Samples())), rand.New(rand.NewPCG(o.Seed, 0)))
	s, err := collect(ctx, data.Classes, work, describer, &o)
	if err != nil {
		return nil, err
	}
	return s.train(ctx, descriptor, data.Classes, &o)
}

// train returns a model of the sample.
func (s *sample) train(ctx context.Context, d models.Descriptor, classes []string, o *Options) (_ *models.Model, err error) {
	var inherited [][]int
	if o.From != nil {
		d = o.From.Descriptor
		if inherited, err = s.inherit(o.From, classes); err != nil {
			return nil, err
		}
	}
	f, err := flatten(ctx, s, d, o)
	if err != nil {
		return nil, err
	}
	f.inherited = inherited
	m, err := f.learn(ctx, classes, o)
	if err != nil {
		return nil, err
	}
	m.Card.Seed, m.Card.Augmented, m.Card.Pictures = o.Seed, o.Augmentation == Full, s.pictures
	return m, m.Validate()
}

// Describer joins the extractors that o names for a dataset.
func (o *Options) Describer(data Dataset) (*pipeline.Describer, error) {
	choices, find := o.Extractors, o.Find
	if len(o.ColourExtractors) > 0 && hasColour(data) {
		choices = slices.Concat(choices, o.ColourExtractors)
	}
	if find == nil {
		find = pipeline.FindBuiltin
	}
	if o.From != nil {
		return pipeline.FindDescriber(o.From.Descriptor, find)
	}
	extractors := make([]plugins.Extractor, len(choices))
	for i, c := range choices {
		var err error
		if extractors[i], err = find(c.Name, c.Settings); err != nil {
			return nil, fmt.Errorf("the extractor %q: %w", c.Name, err)
		}
	}
	return pipeline.NewDescriber(extractors...)
}

// hasColour looks for colour in the first few pictures of each class.
func hasColour(data Dataset) bool {
	const perClass, tint = 2, 3
	looked := make([]int, len(data.Classes))
	return slices.ContainsFunc(data.Items, func(item Item) bool {
		if looked[item.Class]++; looked[item.Class] > perClass {
			return false
		}
		pictures, err := item.Load()
		if err != nil || len(pictures) == 0 || pictures[0].Image.Format != plugins.BGR {
			return false
		}
		for pixel := range slices.Chunk(pictures[0].Image.Pix, 3) {
			if slices.Max(pixel)-slices.Min(pixel) > tint {
				return true
			}
		}
		return false
	})
}

// learn picks the settings on the first fold, and then fits the other folds and the final model.
func (f *space) learn(ctx context.Context, classes []string, o *Options) (*models.Model, error) {
	var candidates []settings
	for _, perClass := range o.AtomsPerClass {
		candidates = append(candidates, settings{perClass: min(perClass, max(o.MaxAtoms/len(classes), min(o.AtomsPerClass[0], riemann.MaxAtoms/len(classes))))})
	}
	if len(classes) == 1 { // no errors to choose by; few atoms leave a defect nowhere to hide
		const blocksEach = 1500
		candidates = []settings{{perClass: min(max(f.blocks()/blocksEach, 4), o.MaxAtoms)}}
	}
	if o.Atoms > 0 {
		o.MaxAtoms, candidates = o.Atoms, []settings{{perClass: (o.Atoms + len(classes) - 1) / len(classes)}}
	}
	candidates = slices.Compact(candidates)
	advance := o.stage("learning", len(candidates)+folds)

	merits, trials := make([]float64, len(candidates)), make([]*verdict, len(candidates))
	learn, heldOut := f.divide(0)
	err := parallel.For(ctx, len(candidates), func(i int) error {
		defer advance()
		t, err := f.newFit(ctx, learn, heldOut, candidates[i].perClass, o)
		if err == nil {
			merits[i], err = t.tune(ctx, &candidates[i], o.Seed)
		}
		if err == nil {
			trials[i] = t.judge()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	best := slices.Index(merits, slices.Max(merits))
	chosen, verdicts := candidates[best], [folds]*verdict{trials[best]}

	var final *fit
	err = parallel.For(ctx, folds, func(fold int) error {
		defer advance()
		learn, heldOut := f.divide(fold)
		if fold == 0 { // done already, so its turn goes to the final model
			learn, heldOut = f.views, nil
		}
		t, err := f.newFit(ctx, learn, heldOut, chosen.perClass, o)
		if err == nil {
			err = t.classify(ctx, chosen, o.Seed)
		}
		if err != nil {
			return err
		}
		if fold == 0 {
			final = t
		} else {
			verdicts[fold] = t.judge()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	m := final.model
	m.Classes, m.Card.Cost = classes, chosen.blockCost
	m.Card.HeldOut = merge(verdicts[1:]).report(classes, f.split)
	if f.bare && m.Card.HeldOut != nil {
		m.Card.HeldOut.On = models.OnPoints
	}
	final.calibrate(merge(verdicts[:]))
	if o.From != nil {
		final.keepRadii(o.From.Novelty.Radii)
	}
	return m, nil
}
