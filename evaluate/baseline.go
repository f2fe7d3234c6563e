package evaluate

import (
	"context"
	"fmt"
	"slices"

	"streamcode/evaluate/internal/baseline"
	"streamcode/internal/parallel"
	"streamcode/pipeline"
	"streamcode/train"
)

// newVoter teaches one of the paper's baselines from undistorted blocks, on the descriptors that o names.
func newVoter(ctx context.Context, b baseline.Method, data train.Dataset, o train.Options) (*voter, error) {
	describer, err := o.Describer(data)
	if err != nil {
		return nil, err
	}
	if describer.Descriptor().Samples() > 1 {
		return nil, fmt.Errorf("%s takes one point a block, so it cannot use a pooled extractor", b.Name)
	}
	points, err := describe(ctx, describer, data, o.Blocks, o.Skipped)
	if err != nil {
		return nil, err
	}
	predict, err := b.Fit(ctx, points, o.Seed)
	return &voter{data.Classes, describer, predict}, err
}

// describe returns about limit blocks at most, and at least one of each usable item.
func describe(ctx context.Context, d *pipeline.Describer, data train.Dataset, limit int, skipped func(train.Item, error)) (baseline.Points, error) {
	p := baseline.Points{Manifold: d.Descriptor().Manifold(), Classes: len(data.Classes)}
	size, _ := p.Manifold.Dims()
	byItem, failures := make([][]float32, len(data.Items)), make([]error, len(data.Items))
	err := parallel.For(ctx, len(byItem), func(i int) error {
		var pictures []train.Picture
		pictures, failures[i] = data.Items[i].Load()
		var blocks [][]float32
		for _, picture := range pictures {
			if failures[i] = picture.Image.CheckSize(); failures[i] != nil {
				return nil
			}
			points, err := d.Describe(nil, &picture.Image)
			if err != nil {
				return fmt.Errorf("%s: %w", data.Items[i].Name, err)
			}
			for block, shown := range picture.Shown() {
				if shown {
					blocks = append(blocks, points[block*size:][:size])
				}
			}
		}
		n := min(len(blocks), max(limit/len(byItem), 1))
		for k := range n {
			byItem[i] = append(byItem[i], blocks[k*len(blocks)/n]...)
		}
		return nil
	})
	if err != nil {
		return p, err
	}
	p.Values = slices.Concat(byItem...)
	for i, points := range byItem {
		if failures[i] != nil && skipped != nil {
			skipped(data.Items[i], failures[i])
		}
		for range len(points) / size {
			p.Labels, p.Groups = append(p.Labels, data.Items[i].Class), append(p.Groups, i)
		}
	}
	for class, name := range data.Classes {
		if !slices.Contains(p.Labels, class) {
			return p, fmt.Errorf("the class %q has no usable picture", name)
		}
	}
	return p, nil
}

// A voter labels blocks with a predictor, and a frame with their commonest label.
type voter struct {
	classes   []string
	describer *pipeline.Describer
	predict   baseline.Predictor
}

func (v *voter) Process(r *pipeline.Result, f *pipeline.Frame) error {
	points, err := v.describer.Describe(r.Points, &f.Image)
	if err != nil {
		return err
	}
	*r = pipeline.Result{Classes: v.classes, Grid: f.Image.Grid(), Points: points}
	votes, shown := make([]int, len(v.classes)), (&train.Picture{Image: f.Image, Mask: f.Alpha}).Shown()
	for i, class := range v.predict(points) {
		r.Blocks = append(r.Blocks, pipeline.Block{Label: pipeline.Label(class)})
		if shown[i] {
			votes[class]++
		}
	}
	r.Label = pipeline.Label(slices.Index(votes, slices.Max(votes)))
	return nil
}
