package train

import (
	"cmp"
	"context"
	"fmt"

	"streamcode/models"
	"streamcode/plugins"
	"streamcode/points"
	"streamcode/train/sample"
)

// The data that a model is taught from.
type (
	// A Dataset holds the names of the classes, and their items.
	Dataset = sample.Dataset
	// An Item is a picture or a short video of one class.
	Item = sample.Item
	// A Picture is an image, with the part of it that shows the class.
	Picture = sample.Picture
)

// Options say how to train.
type Options struct {
	Preset
	Seed uint64

	// Atoms, if positive, fixes the size of the dictionary, as far as the data allow.
	Atoms int

	// Preprocessing is applied to the pictures, and kept in the model, unless the
	// dataset has a Preprocessing of its own.
	Preprocessing models.Preprocessing

	// From is the model to continue from; see Resume. The data must have all its
	// classes, unless Forget lets those go that it lacks.
	From   *models.Model
	Forget bool

	// Find makes the extractors. Nil means pipeline.FindBuiltin.
	Find plugins.Finder

	// Progress, if set, hears how many of a stage's steps are done. Skipped, if
	// set, hears of each item that cannot be used. They are called one at a time.
	Progress func(stage string, done, total int)
	Skipped  func(item Item, err error)
}

// Train returns a model of the dataset. The same data and options give the same
// model, on any number of cores.
func Train(ctx context.Context, data Dataset, o Options) (*models.Model, error) {
	if err := o.prepare(data.Classes); err != nil {
		return nil, err
	}
	data = data.Preprocess(o.Preprocessing)
	describer, err := o.Describer(data)
	if err != nil {
		return nil, err
	}
	s, err := sample.Collect(ctx, data, describer, sample.Options{
		Blocks: o.Blocks, Augmentation: o.Augmentation, Seed: o.Seed, Skipped: o.Skipped,
		Progress: func(done, total int) { o.Progress("reading pictures", done, total) },
	})
	if err != nil {
		return nil, err
	}
	o.Preprocessing = data.Preprocessing
	if p := &o.Preprocessing; p.MinSide == 0 && o.From == nil {
		// A strip is made no narrower than a panorama would be, unless a training picture was.
		p.MinSide = min(p.MaxSide/4, int(float64(s.LeastSide)/cmp.Or(p.Scale, 1)))
	}
	return fromSample(ctx, s, &o)
}

// Points returns a model of labelled points, as Train does of pictures. Of a
// preset it takes the coding, the chart and the atoms.
func Points(ctx context.Context, set *points.Set, o Options) (*models.Model, error) {
	if err := o.prepare(set.Classes); err != nil {
		return nil, err
	}
	o.Augmentation = Plain
	s, err := sample.OfPoints(set, o.Blocks, o.Seed)
	if err != nil {
		return nil, err
	}
	return fromSample(ctx, s, &o)
}

// prepare checks the classes, and fills in the callbacks that are not set.
func (o *Options) prepare(classes []string) error {
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	if o.Skipped == nil {
		o.Skipped = func(Item, error) {}
	}
	if lost := o.Lost(classes); len(lost) > 0 && !o.Forget {
		return fmt.Errorf("%w %q", ErrLostClass, lost)
	}
	return models.ValidateClasses(classes)
}

// fromSample runs the stages that follow sampling.
func fromSample(ctx context.Context, s *sample.Sample, o *Options) (*models.Model, error) {
	p, err := newPlan(s, o)
	if err != nil {
		return nil, err
	}
	t, err := p.flatten(ctx, s)
	if err != nil {
		return nil, err
	}
	final, folds, err := p.crossValidate(ctx, t)
	if err != nil {
		return nil, err
	}
	m := final.model
	m.Card.Pictures = s.Pictures
	calibrate(final, merge(folds))
	m.Card.HeldOut = merge(folds[1:]).report(s.Unit, s.Classes)
	return m, m.Validate()
}
