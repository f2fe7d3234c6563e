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
	"math/rand/v2"
	"sync"

	"streamcode/models"
	"streamcode/plugins"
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
	m, err := f.bestModel(ctx, classes, o)
	if err != nil {
		return nil, err
	}
	m.Card.Seed, m.Card.Augmented, m.Card.Pictures = o.Seed, o.Augmentation == Full, s.pictures
	return m, m.Validate()
}
