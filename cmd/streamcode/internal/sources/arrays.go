package sources

import (
	"cmp"
	"context"
	"errors"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/points"
)

// RunArrays labels the items of .npy files with m. Records and exports have one
// form for all sources, so the sinks get each item as a frame of one block.
// A file that cannot be read gives a frame with Err.
func RunArrays(ctx context.Context, paths []string, m *models.Model, threshold float64, sinks ...pipeline.Sink) error {
	labeller, err := points.NewLabeller(m, threshold)
	if err != nil {
		return err
	}
	sink := pipeline.Serial(sinks...)
	for _, path := range paths {
		set, err := points.ReadFor(path, m)
		if err != nil {
			err = sink.Write(&pipeline.Frame{Source: path, Err: cmp.Or(errors.Unwrap(err), err)}, nil) // the frame has the path
		} else {
			err = labeller.Label(ctx, set.Values, func(a *points.Answer) error { return writeAnswer(sink, path, m.Classes, a, threshold) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeAnswer(sink pipeline.Sink, path string, classes []string, a *points.Answer, threshold float64) error {
	label, block := pipeline.Label(a.Class), plugins.Image{Width: plugins.BlockSize, Height: plugins.BlockSize}
	r := &pipeline.Result{
		Classes: classes, Label: label, Confidence: a.Confidence, Novelty: a.Novelty,
		Shares: []pipeline.Share{{Label: label, Fraction: 1}},
		Grid:   block.Grid(), Blocks: []pipeline.Block{{Label: label, Novelty: float32(a.Novelty)}},
		Points: a.Point, Prediction: a.Prediction,
	}
	if models.IsDetector(classes) {
		r.SetScore(a.Novelty / threshold)
	}
	return sink.Write(&pipeline.Frame{Source: path, Index: a.Index, Width: 1, Height: 1, Image: block}, r)
}
