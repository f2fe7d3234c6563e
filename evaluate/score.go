// Package evaluate scores a model on labelled data, and compares methods over
// repeated splits of it.
package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"streamcode/classifier"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/train"
)

// A Score counts the answers for pictures and for blocks.
type Score struct {
	// Classes are the model's. If the data has others, they count as a last
	// class, unknown, which is then the right answer.
	Classes          []string
	Pictures, Blocks classifier.Confusion

	// Pictures that are marked pixel by pixel are counted here, and not in Pictures.
	Pixels classifier.Confusion
	Scenes []SceneScore // the worst first
}

func newScore(classes []string) *Score {
	n := len(classes)
	return &Score{Classes: classes, Pictures: classifier.NewConfusion(n), Blocks: classifier.NewConfusion(n), Pixels: classifier.NewConfusion(n)}
}

func (s *Score) add(other *Score) {
	s.Pictures.Add(other.Pictures)
	s.Blocks.Add(other.Blocks)
	s.Pixels.Add(other.Pixels)
	s.Scenes = append(s.Scenes, other.Scenes...)
}

// scoreFor returns an empty score for a model's classes, and the row of each class of the data.
func scoreFor(classes, ofData []string) (*Score, []int, error) {
	known, truth := len(classes), make([]int, len(ofData))
	for i, name := range ofData {
		truth[i] = slices.Index(classes, name)
		if truth[i] < 0 {
			truth[i] = known
		}
	}
	if slices.Min(truth) == known && !slices.Contains(ofData, models.Unknown) {
		return nil, nil, fmt.Errorf("the model knows none of the classes %q; its own are %q", ofData, classes)
	}
	if slices.Max(truth) == known {
		classes = append(slices.Clip(classes), models.Unknown)
	}
	return newScore(classes), truth, nil
}

// column returns where an answer is counted, for a model that knows so many classes.
func column(l pipeline.Label, known int) int {
	if l == pipeline.Unknown || l == pipeline.Empty {
		return known
	}
	return int(l)
}

// Measure scores p, whose labels stand for the given classes, on all cores.
// An item that cannot be read or labelled goes to skipped, one at a time.
// If the data has scenes, p should give masks.
func Measure(ctx context.Context, p pipeline.Processor, classes []string, data train.Dataset, skipped func(train.Item, error)) (*Score, error) {
	if data.Scenes != nil {
		return measureScenes(ctx, p, classes, data, skipped)
	}
	score, truth, err := scoreFor(classes, data.Classes)
	if err != nil {
		return nil, err
	}
	known := len(classes)
	var mu sync.Mutex
	count := func(class int, picture *train.Picture, r *pipeline.Result) {
		shown := picture.Shown()
		mu.Lock()
		defer mu.Unlock()
		score.Pictures[class][column(r.Label, known)]++
		for i, block := range r.Blocks {
			if shown[i] {
				score.Blocks[class][column(block.Label, known)]++
			}
		}
	}
	err = parallel.For(ctx, len(data.Items), func(i int) error {
		item := data.Items[i]
		pictures, err := item.Load()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		var r pipeline.Result
		for k := 0; k < len(pictures) && err == nil; k++ {
			f := pictures[k].Frame()
			f.Still, f.Preprocessed = len(pictures) == 1, data.Preprocessing != (models.Preprocessing{})
			if err = p.Process(&r, f); err == nil {
				count(truth[item.Class], &train.Picture{Image: f.Image, Mask: f.Alpha}, &r)
			}
		}
		if err != nil && skipped != nil {
			mu.Lock()
			defer mu.Unlock()
			skipped(item, err)
		}
		return nil
	})
	if err == nil && score.Pictures.Total() == 0 {
		err = errors.New("no picture could be scored")
	}
	return score, err
}

// Validate replaces m's held-out score by its score on data.
func Validate(ctx context.Context, m *models.Model, data train.Dataset, o train.Options) error {
	labelling := pipeline.Options{Find: o.Find, Masks: data.Scenes != nil}
	if !models.IsDetector(m.Classes) && !labelling.Masks { // a defect detector has only unknown to say, and masks count it as wrong
		labelling.Threshold = pipeline.NoUnknown
	}
	labeller, err := pipeline.NewLabeller(m, labelling)
	if err != nil {
		return err
	}
	score, err := Measure(ctx, labeller, m.Classes, data, o.Skipped)
	if err != nil {
		return err
	}
	const on = "validation pictures"
	if score.Scenes != nil {
		m.Card.HeldOut = train.SummarisePixels(on, len(score.Scenes), score.Classes, score.Pixels)
	} else {
		m.Card.HeldOut = train.Summarise(on, score.Classes, score.Pictures, score.Blocks)
	}
	return nil
}
