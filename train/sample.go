package train

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"streamcode/internal/parallel"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// A sample is a bounded set of described blocks that stands for a dataset.
type sample struct {
	views    []view
	points   []float32
	blockLen int   // numbers a block
	pictures []int // items used, for each class
	cutUp    bool  // some pictures were cut up to hold parts out
	bare     bool  // the points come from no pictures, and each is a view
}

// A view is a run of blocks that were seen together.
type view struct {
	class, fold int
	item, piece int // numbered across the sample
	kind        kind
	from, to    int
}

func (s *sample) blocks() int { return len(s.points) / s.blockLen }

// An assignment is an item's part in a sample.
type assignment struct {
	item          Item
	fold          int
	least, budget int // blocks
}

const (
	// minItemBlocks is the least that an item is worth decoding for.
	minItemBlocks = 12
	// minSample is the blocks that it takes to learn a chart, however few the pictures.
	minSample = 6000
)

// assign shares a budget of blocks evenly among the classes, and among a random
// choice of each class's items.
func assign(data Dataset, budget int, rng *rand.Rand) []assignment {
	byClass := make([][]Item, len(data.Classes))
	for _, item := range data.Items {
		byClass[item.Class] = append(byClass[item.Class], item)
	}
	var all []assignment
	share := budget / len(data.Classes)
	for _, items := range byClass {
		rng.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		items = items[:min(len(items), max(share/minItemBlocks, folds))]
		for i, item := range items {
			a := assignment{item, i % folds, minSample / len(data.Classes) / len(items), max(share/len(items), 1)}
			if len(items) < folds {
				a.fold = neverHeldOut
			}
			all = append(all, a)
		}
	}
	return all
}

// collect describes views of the items. An item that does not load is skipped and reported.
func collect(ctx context.Context, classes []string, work []assignment, d *pipeline.Describer, o *Options) (*sample, error) {
	size, _ := d.Descriptor().Manifold().Dims()
	s := &sample{blockLen: size * d.Descriptor().Samples(), pictures: make([]int, len(classes))}
	parts := make([]sample, len(work))
	advance := o.stage("reading pictures", len(work))
	err := parallel.For(ctx, len(work), func(i int) error {
		defer advance()
		pictures, err := load(work[i].item)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			o.skip(work[i].item, err)
			return nil
		}
		parts[i].blockLen = s.blockLen
		return parts[i].describe(pictures, work[i], d, o.Augmentation, rand.New(rand.NewPCG(o.Seed, uint64(i))))
	})
	if err != nil {
		return nil, err
	}

	total, pieces := 0, 0
	for _, part := range parts {
		total += len(part.points)
	}
	s.points = make([]float32, 0, total)
	for i, part := range parts {
		for _, v := range part.views {
			v.item, v.piece, v.from, v.to = i, v.piece+pieces, v.from+s.blocks(), v.to+s.blocks()
			s.views = append(s.views, v)
		}
		if len(part.views) > 0 {
			s.pictures[work[i].item.Class]++
			pieces = s.views[len(s.views)-1].piece + 1
		}
		s.points, s.cutUp = append(s.points, part.points...), s.cutUp || part.cutUp
		parts[i].points = nil
	}
	if class := slices.Index(s.pictures, 0); class >= 0 {
		return nil, fmt.Errorf("the class %q has no usable picture", classes[class])
	}
	return s, nil
}

func load(item Item) ([]Picture, error) {
	pictures, err := item.Load()
	if err != nil {
		return nil, err
	}
	shown := false
	for _, p := range pictures {
		if err := p.Image.CheckSize(); err != nil {
			return nil, err
		}
		shown = shown || p.Mask == nil || slices.Max(p.Mask) > 0
	}
	if !shown {
		return nil, errors.New("no pixel of it shows its class")
	}
	return pictures, nil
}

// describe adds the views of one item to s.
func (s *sample) describe(pictures []Picture, a assignment, d *pipeline.Describer, augment Augmentation, rng *rand.Rand) (err error) {
	if !d.Descriptor().Colour() {
		pictures = slices.Clone(pictures)
		for i := range pictures {
			pictures[i].Image = *pictures[i].Image.In(plugins.Grey, new(plugins.Image))
		}
	}
	pieces := cut(pictures, a.fold)
	s.cutUp = len(pieces) > 1
	var points []float32
	for number, p := range pieces {
		for picture, kind := range p.views(a.least/len(pieces), max(a.budget/len(pieces), 1), augment, rng) {
			if points, err = d.Describe(points, &picture.Image); err != nil {
				return fmt.Errorf("%s: %w", a.item.Name, err)
			}
			from := s.blocks()
			for block, shown := range picture.Shown() {
				if shown {
					s.points = append(s.points, points[block*s.blockLen:][:s.blockLen]...)
				}
			}
			if s.blocks() > from {
				s.views = append(s.views, view{class: a.item.Class, fold: p.fold, piece: number, kind: kind, from: from, to: s.blocks()})
			}
		}
	}
	return nil
}

// divide returns the views outside a fold and in it. It holds none of a class
// out that would then have nothing to learn from.
func (s *sample) divide(fold int) (learn, heldOut []view) {
	remains := make([]bool, len(s.pictures))
	for _, v := range s.views {
		remains[v.class] = remains[v.class] || v.fold != fold
	}
	for _, v := range s.views {
		if v.fold == fold && remains[v.class] {
			heldOut = append(heldOut, v)
		} else {
			learn = append(learn, v)
		}
	}
	return learn, heldOut
}
