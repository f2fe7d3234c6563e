package train

import (
	"cmp"
	"context"

	"streamcode/models"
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
