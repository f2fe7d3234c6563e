package masks

import (
	"context"
	"image"
	"slices"
	"sync"

	"streamcode/classifier"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/train/sample"
)

// validate labels held-out scenes as users would, with each of their fold's
// candidates. It returns the confusion of the pixels for each, and the number of scenes.
func (t *trainer) validate(ctx context.Context, candidates [whole + 1][]*models.MaskStage) (scores []classifier.Confusion, count int, err error) {
	var labellers [whole][]*pipeline.Labeller
	for fold := range labellers {
		for _, stage := range candidates[fold] {
			m := *t.Models[fold]
			m.Masks = stage
			l, err := pipeline.NewLabeller(&m, pipeline.Options{Threshold: pipeline.NoUnknown, Masks: true, Find: t.Find})
			if err != nil {
				return nil, 0, err
			}
			labellers[fold] = append(labellers[fold], l)
		}
	}
	for range candidates[whole] {
		scores = append(scores, classifier.NewConfusion(t.classes))
	}

	scenes := slices.DeleteFunc(slices.Clone(t.Scenes), func(s sample.FoldedScene) bool { return s.Fold == sample.NeverHeldOut })
	scenes = scenes[:min(len(scenes), t.affordable())]
	step := t.Steps("scoring masks", len(scenes))
	var mu sync.Mutex
	err = parallel.For(ctx, len(scenes), func(i int) error {
		defer step()
		scene, ok := scenes[i].Reload()
		if !ok {
			return nil
		}
		var r pipeline.Result
		for k, l := range labellers[scenes[i].Fold] {
			f := pipeline.Frame{Image: scene.Image, Still: true, Preprocessed: true}
			if err := l.Process(&r, &f); err != nil {
				return err
			}
			confusion := classifier.NewConfusion(t.classes)
			countPixels(confusion, &scene, &r.Mask)
			mu.Lock()
			scores[k].Add(confusion)
			mu.Unlock()
		}
		mu.Lock()
		defer mu.Unlock()
		count++
		return nil
	})
	return scores, count, err
}

// affordable returns how many scenes are scored at most.
func (t *trainer) affordable() int {
	const budget, least = 60e6, 6 // pixels, and scenes
	return max(int(budget*float64(len(t.Scenes))/float64(t.pixels.Load())), least)
}

// countPixels adds each marked pixel of a scene to the confusion, with the answer that a mask gives.
func countPixels(c classifier.Confusion, scene *sample.Marked, mask *pipeline.Mask) {
	width := scene.Image.Width
	for y, spans := range mask.Scan(image.Pt(width, scene.Image.Height)) {
		start := 0
		for _, span := range spans {
			answer := int(span.Label)
			if answer < 0 {
				answer = len(c)
			}
			for _, class := range scene.Labels[y*width:][start:span.End] {
				if class != sample.NoClass {
					c[class][answer]++
				}
			}
			start = span.End
		}
	}
}
