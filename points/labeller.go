package points

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"streamcode/classifier"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/riemann"
)

// A Labeller codes and labels points with a model that was trained on points.
type Labeller struct {
	model     *models.Model
	coder     *riemann.Coder
	threshold float64
}

// NewLabeller prepares to label with m. A point whose novelty exceeds the
// threshold is unknown: 1 is the model's own, and pipeline.NoUnknown forces the best class.
func NewLabeller(m *models.Model, threshold float64) (*Labeller, error) {
	coder, err := riemann.NewCoder(m.Dictionary(), m.Coding())
	return &Labeller{m, coder, threshold}, err
}

// Run labels points, which lie end to end, on all cores. The sinks get each in
// turn as a frame of one block from the named source, with the point's index as its own.
func (l *Labeller) Run(ctx context.Context, source string, points []float32, sinks ...pipeline.Sink) error {
	const each = 32 // points in a part
	size, layout, sink := l.model.Descriptor[0].PointLen(), l.model.Layout(), pipeline.Serial(sinks...)
	f := pipeline.Frame{Source: source, Width: 1, Height: 1, Image: plugins.Image{Width: plugins.BlockSize, Height: plugins.BlockSize}}
	r := pipeline.Result{Classes: l.model.Classes, Grid: f.Image.Grid()}
	var parts [parallel.Parts]riemann.Codes
	for batch := range slices.Chunk(points, parallel.Parts*each*size) {
		runs := slices.Collect(slices.Chunk(batch, each*size))
		err := parallel.For(ctx, len(runs), func(i int) error {
			parts[i].Reset()
			l.coder.Encode(&parts[i], runs[i])
			return nil
		})
		if err != nil {
			return err
		}
		for i := range len(batch) / size {
			r.Points, r.Codes = batch[i*size:][:size], parts[i/each].Only(i%each)
			if l.label(&r, layout); !(r.Novelty < pipeline.NoUnknown) {
				return fmt.Errorf("%s: the item at index %d is too far from the model's to be coded: are its units the same?", source, f.Index)
			}
			if err := sink.Write(&f, &r); err != nil {
				return err
			}
			f.Index++
		}
	}
	return nil
}

// RunFiles is like Run, for the items of .npy files. One that cannot be read gives a frame with Err.
func (l *Labeller) RunFiles(ctx context.Context, paths []string, sinks ...pipeline.Sink) error {
	for _, path := range paths {
		set, err := ReadFor(path, l.model)
		if err == nil {
			err = l.Run(ctx, path, set.Values, sinks...)
		} else { // the frame has the path
			err = pipeline.Serial(sinks...).Write(&pipeline.Frame{Source: path, Err: cmp.Or(errors.Unwrap(err), err)}, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// label completes a result that holds one code.
func (l *Labeller) label(r *pipeline.Result, layout models.Layout) {
	scores := l.model.Block.Scores(nil, layout.Features(classifier.Vector{}, &r.Codes, 0))
	class, margin := classifier.Best(scores)
	chances := make([]float64, len(scores))
	classifier.Probabilities(chances, scores, l.model.BlockSharpness)
	r.Label, r.Confidence, r.Novelty = pipeline.Label(class), chances[class], float64(l.model.Novelty.OfBlock(&r.Codes, 0, 1))
	if r.Novelty > l.threshold {
		r.Label, r.Confidence = pipeline.Unknown, 1-l.model.Novelty.Known(r.Novelty/l.threshold)
	}
	r.Blocks = append(r.Blocks[:0], pipeline.Block{Label: r.Label, Margin: margin, Novelty: float32(r.Novelty)})
	r.Shares = append(r.Shares[:0], pipeline.Share{Label: r.Label, Fraction: 1})
}
