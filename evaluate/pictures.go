package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"streamcode/evaluate/internal/baseline"
	"streamcode/pipeline"
	"streamcode/riemann"
	"streamcode/train"
)

// PictureMethods returns the paper's baselines, on its descriptor, and the presets.
// An item that cannot be used goes to the Skipped of the recipe's options, in each split.
func PictureMethods(recipe Recipe) (methods []Method[train.Dataset]) {
	add := func(name string, o train.Options, learn func(context.Context, train.Dataset, train.Options) (pipeline.Processor, error)) {
		methods = append(methods, Method[train.Dataset]{name, func(ctx context.Context, data train.Dataset, seed uint64) (Tester[train.Dataset], error) {
			o := o
			o.Seed = seed
			p, err := learn(ctx, data, o)
			return func(test train.Dataset) (*Score, error) { return Measure(ctx, p, data.Classes, test, o.Skipped) }, err
		}})
	}
	for _, b := range baseline.Methods {
		add(b.Name, recipe(train.Paper), func(ctx context.Context, data train.Dataset, o train.Options) (pipeline.Processor, error) {
			return newVoter(ctx, b, data, o)
		})
	}
	presets := []train.Preset{train.Paper}
	for _, rule := range riemann.FlatRules {
		presets = append(presets, train.Flat(rule))
	}
	for _, preset := range append(presets, train.Fast, train.Accurate) {
		add(preset.Name, recipe(preset), newLabeller)
	}
	return methods
}

func newLabeller(ctx context.Context, data train.Dataset, o train.Options) (pipeline.Processor, error) {
	m, err := train.Train(ctx, data, o)
	if err != nil {
		return nil, err
	}
	return pipeline.NewLabeller(m, pipeline.Options{Threshold: pipeline.NoUnknown, Find: o.Find, Masks: data.Scenes != nil})
}

// ComparePictures trains and scores each method on the same splits of data.
func ComparePictures(ctx context.Context, methods []Method[train.Dataset], data train.Dataset, p Plan) ([]*Report, error) {
	compareAll := compareItems
	if data.Scenes != nil {
		compareAll = compareScenes
	}
	reports, err := compareAll(ctx, methods, data, p)
	if errors.Is(err, errTooFew) {
		err = fmt.Errorf("%w: split by blocks", err)
	}
	return reports, err
}

func compareItems(ctx context.Context, methods []Method[train.Dataset], data train.Dataset, p Plan) ([]*Report, error) {
	items, labels := data.Items, make([]int, len(data.Items))
	if max(len(methods), p.Repeats, p.Folds) > 1 {
		items = remembered(items)
	}
	for i, item := range items {
		labels[i] = item.Class
	}
	groups, err := groupByClass(data.Classes, labels)
	if err != nil {
		return nil, err
	}
	return compare(ctx, methods, data.Classes, groups, func(indices []int) train.Dataset {
		part := train.Dataset{Classes: data.Classes, Preprocessing: data.Preprocessing}
		for _, i := range indices {
			part.Items = append(part.Items, items[i])
		}
		return part
	}, p)
}

// remembered returns items that are decoded only once, as far as a bound on memory allows.
func remembered(items []train.Item) []train.Item {
	const maxBytes = 512 << 20
	var held atomic.Int64
	all := slices.Clone(items)
	for i, item := range items {
		var (
			mu   sync.Mutex
			kept []train.Picture
		)
		all[i].Load = func() ([]train.Picture, error) {
			mu.Lock()
			defer mu.Unlock()
			if kept != nil {
				return kept, nil
			}
			pictures, err := item.Load()
			size := 0
			for _, p := range pictures {
				size += len(p.Image.Pix) + len(p.Mask)
			}
			if err == nil && held.Add(int64(size)) <= maxBytes {
				kept = pictures
			}
			return pictures, err
		}
	}
	return all
}
