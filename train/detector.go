package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"streamcode/internal/anomaly"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
)

// maxGoodPictures bounds the time and memory that a detector takes to learn.
const maxGoodPictures = 1000

// withDetector is the last stage for one class. The earlier ones saw crops; this
// one sees each picture whole, as labelling will, with the novelty of its blocks.
func withDetector(ctx context.Context, t *trained, data Dataset, o *Options) (*models.Model, error) {
	m := t.model
	m.Smoothness = nil // a rule for single blocks; the detector learns where a part is smooth
	blocks, err := pipeline.NewLabeller(m, pipeline.Options{Find: o.Find})
	if err != nil {
		return nil, err
	}
	unseen, err := newUnseenView(t, o)
	if err != nil {
		return nil, err
	}
	items := spreadOut(data.Items, maxGoodPictures)
	learned := anomaly.Model{Colour: m.Descriptor.Colour()}
	if learned.Patches, err = learnPatches(ctx, items, o.Seed); err != nil {
		return nil, err
	}
	good, err := summariseGood(ctx, unseen, &learned, items, o)
	if err != nil {
		return nil, err
	}
	defects, summaries, err := summariseDefects(ctx, blocks, &learned, o)
	if err != nil {
		return nil, err
	}
	learned = anomaly.Fit(learned, withoutOutliers(learned, good, o), summaries)

	detector := *m
	detector.Detector, detector.Tolerance = &models.Detector{Learned: learned, Threshold: 1}, o.Tolerance
	if detector.Detector.Learned.Examples, err = describeKinds(ctx, blocks, &detector, defects); err != nil {
		return nil, err
	}
	return &detector, detector.Validate()
}

var scanners = sync.Pool{New: func() any { return new(anomaly.Scanner) }}

// usable returns the pictures of an item that have a block and show the class.
func usable(item Item) ([]Picture, error) {
	pictures, err := item.Load()
	pictures = slices.DeleteFunc(slices.Clone(pictures), func(p Picture) bool {
		return p.Image.CheckSize() != nil || p.Mask != nil && slices.Max(p.Mask) == 0
	})
	return pictures, err
}

var errNoGoodPicture = errors.New("no good picture could be read again")

// learnPatches learns from a few of the items.
func learnPatches(ctx context.Context, items []Item, seed uint64) ([]float32, error) {
	const enoughItems, enoughFrames = 32, 8
	chosen := spreadOut(items, enoughItems)
	byItem := make([][]anomaly.Patches, len(chosen))
	err := parallel.For(ctx, len(chosen), func(i int) error {
		pictures, err := usable(chosen[i])
		if err != nil {
			return nil // summariseGood reports it
		}
		scanner, rng := scanners.Get().(*anomaly.Scanner), rand.New(rand.NewPCG(seed, uint64(i)))
		defer scanners.Put(scanner)
		pictures = spreadOut(pictures, enoughFrames)
		for _, p := range pictures {
			byItem[i] = append(byItem[i], scanner.SamplePatches(pixelsOf(&p), anomaly.PatchesWanted/len(chosen)/len(pictures), rng))
		}
		return nil
	})
	switch samples := slices.Concat(byItem...); {
	case err != nil:
		return nil, err
	case len(samples) == 0:
		return nil, errNoGoodPicture
	default:
		return anomaly.LearnPatches(samples), nil
	}
}

// A goodPicture is a summary, and where it came from.
type goodPicture struct {
	anomaly.Good
	name   string
	frames int  // that its item gave
	masked bool // a user chose its pixels
}

func summariseGood(ctx context.Context, v *unseenView, m *anomaly.Model, items []Item, o *Options) ([]goodPicture, error) {
	byItem := make([][]goodPicture, len(items))
	var reporting sync.Mutex
	step := progress(o.Progress).steps("learning the good pictures", len(items))
	err := parallel.For(ctx, len(items), func(i int) (err error) {
		pictures, unusable := usable(items[i])
		if unusable == nil {
			byItem[i], err = summariseItem(ctx, v, m, items[i].Name, spreadOut(pictures, maxGoodPictures/len(items)))
		}
		reporting.Lock()
		defer reporting.Unlock()
		if unusable != nil && ctx.Err() == nil {
			o.Skipped(items[i], unusable)
		}
		step()
		return err
	})
	good := slices.Concat(byItem...)
	if err == nil && len(good) == 0 {
		err = errNoGoodPicture
	}
	return good, err
}

// summariseItem summarises a picture, or the frames of a video.
func summariseItem(ctx context.Context, v *unseenView, m *anomaly.Model, name string, pictures []Picture) ([]goodPicture, error) {
	scanner := scanners.Get().(*anomaly.Scanner)
	defer scanners.Put(scanner)
	var good []goodPicture
	var latest *anomaly.Summary // that was no repeat
	for i := range pictures {
		picture, err := v.scannable(&pictures[i])
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		g := anomaly.Good{Summary: scanner.Summarise(m, picture)}
		g.Repeat = latest != nil && g.Repeats(latest)
		if !g.Repeat {
			latest = g.Summary
		}
		good = append(good, goodPicture{Good: g, name: name, frames: len(pictures), masked: pictures[i].Mask != nil})
	}
	return good, nil
}

// withoutOutliers sets aside, and reports, the good pictures that look flawed.
func withoutOutliers(m anomaly.Model, pictures []goodPicture, o *Options) (kept []anomaly.Good) {
	all := make([]anomaly.Good, len(pictures))
	for i, p := range pictures {
		all[i] = p.Good
	}
	outliers := slices.DeleteFunc(anomaly.Outliers(m, all), func(i int) bool { return pictures[i].masked })
	for k, i := range outliers {
		switch p := pictures[i]; {
		case p.frames == 1:
			o.SetAside(p.name, "it seems to have a defect")
		case k == 0 || pictures[outliers[k-1]].name != p.name:
			o.SetAside(p.name, "some of its frames, which seem to have a defect")
		}
	}
	return anomaly.Without(all, outliers)
}
