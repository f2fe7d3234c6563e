package train

import (
	"cmp"
	"context"
	"fmt"

	"streamcode/models"
	"streamcode/pipeline"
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

	// Network, if set, joins the preset's extractors. It needs a Find that runs plugins.
	Network *Network

	// Atoms, if positive, fixes the size of the dictionary, as far as the data allow.
	Atoms int

	// Preprocessing is applied to the pictures, and kept in the model, unless the
	// dataset has a Preprocessing of its own.
	Preprocessing models.Preprocessing

	// From is the model to continue from; see Resume. The data must have all its
	// classes, unless Forget lets those go that it lacks.
	From   *models.Model
	Forget bool

	// Tolerance says what a detector rejects, and Defects are marked pictures
	// that improve it. Both need a dataset of one class.
	Tolerance models.Tolerance
	Defects   []Defect
	// Weights makes some classes of marked scenes count more, or less, than their area says.
	Weights map[string]float32
	// Precisions holds, for data with a class named unknown, the least share of a
	// class's held-out blocks that must be right. A class that is not listed needs 0.4.
	Precisions map[string]float32

	// Find makes the extractors. Nil means pipeline.FindBuiltin.
	Find plugins.Finder

	// Progress, if set, hears how many of a stage's steps are done. Skipped, if
	// set, hears of each item that cannot be used. They are called one at a time.
	Progress func(stage string, done, total int)
	Skipped  func(item Item, err error)
	// SetAside, if set, hears of each item, or part of a video, that would have
	// spoiled the model, and why it was left out.
	SetAside func(name, reason string)
}

// Train returns a model of the dataset. The same data and options give the same
// model, on any number of cores.
func Train(ctx context.Context, data Dataset, o Options) (*models.Model, error) {
	data, classes, err := unknownLast(data, &o)
	if err != nil {
		return nil, err
	}
	if err := o.prepare(classes); err != nil {
		return nil, err
	}
	data = data.Preprocess(o.Preprocessing)
	o.Preprocessing = data.Preprocessing
	data, s, err := collectUnspoiled(ctx, data, &o)
	if err != nil {
		return nil, err
	}
	if p := &o.Preprocessing; p.MinSide == 0 && o.From == nil {
		// A strip is made no narrower than a panorama would be, unless a training picture was.
		p.MinSide = min(p.MaxSide/4, int(float64(s.LeastSide)/cmp.Or(p.Scale, 1)))
	}
	t, err := fromSample(ctx, s, &o)
	if err != nil {
		return nil, err
	}
	if models.IsDetector(data.Classes) {
		return withDetector(ctx, t, data, &o)
	}
	if err := t.addMasks(ctx, s.Scenes, &o); err != nil {
		return nil, err
	}
	if teachesUnknown(data.Classes) {
		if err := t.addRejection(ctx, s.Scenes, &o); err != nil {
			return nil, err
		}
	}
	return t.model, t.model.Validate()
}

// collect is the sampling stage.
func collect(ctx context.Context, data Dataset, o *Options) (*sample.Sample, error) {
	describer, err := o.Describer(data)
	if err != nil {
		return nil, err
	}
	return sample.Collect(ctx, data, describer, sample.Options{
		Blocks: o.Blocks, Augmentation: o.Augmentation, Seed: o.Seed, Skipped: o.Skipped,
		Progress: func(done, total int) { o.Progress("reading pictures", done, total) },
	})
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
	t, err := fromSample(ctx, s, &o)
	if err != nil {
		return nil, err
	}
	return t.model, t.model.Validate()
}

// prepare checks the classes, and fills in the callbacks that are not set.
func (o *Options) prepare(classes []string) error {
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	if o.Skipped == nil {
		o.Skipped = func(Item, error) {}
	}
	if o.Find == nil {
		o.Find = pipeline.FindBuiltin
	}
	if o.SetAside == nil {
		o.SetAside = func(string, string) {}
	}
	if !models.IsDetector(classes) && (o.Tolerance != (models.Tolerance{}) || len(o.Defects) > 0) {
		return models.ErrNoDetector
	}
	if o.From != nil && models.IsDetector(classes) {
		o.Tolerance = cmp.Or(o.Tolerance, o.From.Tolerance)
	}
	if lost := o.Lost(classes); len(lost) > 0 && !o.Forget {
		return fmt.Errorf("%w %q", ErrLostClass, lost)
	}
	return cmp.Or(models.ValidateClasses(classes), o.Tolerance.Validate())
}

// trained is a calibrated model, and the uncalibrated models of the folds.
type trained struct {
	model       *models.Model
	folds       []*models.Model
	heldOut     *heldOutScores  // of all the folds
	maskedFolds []*models.Model // the folds' models with their mask stages, if the model has one
	noveltyUnit float32         // by which calibration divided the novelty of the first class
}

// fromSample runs the stages that follow sampling. It may free the points of s.
func fromSample(ctx context.Context, s *sample.Sample, o *Options) (*trained, error) {
	p, err := newPlan(s, o)
	if err != nil {
		return nil, err
	}
	t, err := p.flatten(ctx, s)
	if err != nil {
		return nil, err
	}
	if !p.needsPoints() {
		s.Points = nil
	}
	v, err := p.crossValidate(ctx, t)
	if err != nil {
		return nil, err
	}
	m := v.final.model
	m.Card.Pictures = s.Pictures
	typicalGap := m.Novelty.Radii[0]
	calibrate(v)
	m.Card.HeldOut = merge(v.heldOut[1:]).report(s.Unit, s.Classes)
	return &trained{model: m, folds: v.folds, heldOut: merge(v.heldOut), noveltyUnit: m.Novelty.Radii[0] / typicalGap}, nil
}
