package sample

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math/rand/v2"
	"slices"
	"sync"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// Options say how a dataset is sampled.
type Options struct {
	Blocks       int // the most that are described
	Augmentation Augmentation
	Seed         uint64

	// Progress hears how many items are done, and Skipped of each that cannot be
	// used. They are called one at a time.
	Progress func(done, total int)
	Skipped  func(Item, error)
}

// Collect describes crops of a dataset's pictures, on all cores.
func Collect(ctx context.Context, data Dataset, describer *pipeline.Describer, o Options) (*Sample, error) {
	s := newSample(describer.Descriptor(), data.Classes, "pictures")
	limits := limitsFor(s.Descriptor)
	budget := min(o.Blocks, limits.numbers/s.blockLen)
	quotas := shareOut(data, budget, limits.cropSide, rand.New(rand.NewPCG(o.Seed, 0)))
	groupFolds := foldGroups(data, o.Seed)
	for i, q := range quotas {
		if q.item.Group != "" && q.fold != NeverHeldOut {
			quotas[i].fold = groupFolds[q.item.Name]
		}
	}
	byItem := make([]*Sample, len(quotas))
	var reporting sync.Mutex
	done := 0
	o.Progress(done, len(quotas))
	order := byName(quotas)
	err := parallel.For(ctx, len(order), func(turn int) (err error) {
		i := order[turn]
		byItem[i] = &Sample{blockLen: s.blockLen}
		pictures, unusable := load(quotas[i].item)
		if unusable == nil && !models.IsDetector(data.Classes) { // which learns a margin as normal
			pictures = withoutBars(pictures)
		}
		if unusable == nil {
			err = byItem[i].describe(pictures, quotas[i], describer, o.Augmentation, rand.New(rand.NewPCG(o.Seed, uint64(i))))
		}
		reporting.Lock()
		defer reporting.Unlock()
		if unusable != nil && ctx.Err() == nil {
			o.Skipped(quotas[i].item, unusable)
		}
		done++
		o.Progress(done, len(quotas))
		return err
	})
	if err != nil {
		return nil, err
	}
	s.join(byItem)
	s.Scenes = foldScenes(data.Scenes, quotas, groupFolds)
	for _, q := range quotas {
		s.Names = append(s.Names, q.item.Name)
	}
	if class := slices.Index(s.Pictures, 0); class >= 0 {
		return nil, fmt.Errorf("the class %q has no usable picture", data.Classes[class])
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

// withoutBars masks the letterbox bars of the pictures that have no mask, so that they teach no class.
func withoutBars(pictures []Picture) []Picture {
	pictures = slices.Clone(pictures)
	for i, p := range pictures {
		whole, box := image.Rect(0, 0, p.Image.Width, p.Image.Height), pipeline.WithinBars(&p.Image)
		if p.Mask == nil && pipeline.OnBar(whole, box) {
			mask := image.NewAlpha(whole)
			draw.Draw(mask, box, image.Opaque, image.Point{}, draw.Src)
			pictures[i].Mask = mask.Pix
		}
	}
	return pictures
}

// describe adds the crops of one item to s.
func (s *Sample) describe(pictures []Picture, q quota, d *pipeline.Describer, a Augmentation, rng *rand.Rand) (err error) {
	if !d.Descriptor().Colour() {
		pictures = slices.Clone(pictures)
		for i := range pictures {
			pictures[i].Image = *pictures[i].Image.In(plugins.Grey, new(plugins.Image))
		}
	}
	s.LeastSide = min(pictures[0].Image.Width, pictures[0].Image.Height)
	parts := cut(pictures, q.fold)
	if len(parts) == 0 {
		return nil
	}
	if len(parts) > 1 {
		s.Unit = PartsOfPictures
	}
	least, budget := q.least/len(parts), max(q.budget/len(parts), 1)
	leastSide := limitsFor(d.Descriptor()).cropSide
	var points []float32
	var tones pipeline.ToneMeter
	for number, p := range parts {
		for picture, kind := range p.crops(least, budget, leastSide, a, rng) {
			if points, err = d.Describe(points, &picture.Image); err != nil {
				return fmt.Errorf("%s: %w", q.item.Name, err)
			}
			kept, crop := points[:0], Crop{Class: q.item.Class, Fold: p.fold, Part: number, Kind: kind}
			for block, shown := range picture.Shown() {
				if shown {
					kept = append(kept, points[block*s.blockLen:][:s.blockLen]...)
					crop.Tones = append(crop.Tones, tones.Of(&picture.Image, block))
				}
			}
			if len(kept) > 0 {
				s.Add(kept, crop)
			}
		}
	}
	return nil
}

// join moves the samples of single items into s.
func (s *Sample) join(byItem []*Sample) {
	total := 0
	for _, one := range byItem {
		total += len(one.Points)
	}
	s.Points = make([]float32, 0, total)
	for item, one := range byItem {
		for _, c := range one.Crops {
			c.Item = item
			s.Add(one.Points[c.From*s.blockLen:c.To*s.blockLen], c)
		}
		if len(one.Crops) > 0 {
			s.Pictures[one.Crops[0].Class]++
			s.LeastSide = min(one.LeastSide, cmp.Or(s.LeastSide, one.LeastSide))
		}
		s.Unit = cmp.Or(one.Unit, s.Unit)
		byItem[item] = nil
	}
}
