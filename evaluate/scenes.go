package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/train"
	"streamcode/train/sample"
)

// A SceneScore is how a model did on one marked picture.
type SceneScore struct {
	Name  string
	Shown []int   // the classes that are marked in it, as rows of the Score
	Wrong float64 // the share of its marked pixels
}

// A sceneLabeller sets a model's masks beside the truth.
type sceneLabeller struct {
	processor    pipeline.Processor
	known        int   // the number of the model's classes
	truth        []int // the Score's row for each class of the data
	preprocessed bool
}

func newSceneLabeller(p pipeline.Processor, classes []string, data train.Dataset) (*sceneLabeller, *Score, error) {
	score, truth, err := scoreFor(classes, data.Classes)
	return &sceneLabeller{p, len(classes), truth, data.Preprocessing != (models.Preprocessing{})}, score, err
}

// A labelledScene has the Score's column for each pixel.
type labelledScene struct {
	sample.Marked
	answers []int16
	result  pipeline.Result
}

func (l *sceneLabeller) label(scene sample.Scene) (s labelledScene, err error) {
	if s.Marked, err = scene.Load(); err != nil {
		return s, err
	}
	f := &pipeline.Frame{Image: s.Image, Still: true, Preprocessed: l.preprocessed}
	if err := l.processor.Process(&s.result, f); err != nil {
		return s, err
	}
	if len(s.result.Mask.Labels) == 0 { // the baselines label only blocks
		s.result.Grid = f.Image.Grid()
		s.result.MaskBlocks()
	}
	s.answers = make([]int16, 0, len(s.Labels))
	for y, spans := range s.result.SourceMask(f) {
		for _, span := range spans {
			for len(s.answers) < y*s.Image.Width+span.End {
				s.answers = append(s.answers, int16(column(span.Label, l.known)))
			}
		}
	}
	return s, nil
}

// count adds the pixels and blocks of a scene to a score.
func (l *sceneLabeller) count(score *Score, name string, s *labelledScene) {
	pixels, marked, wrong := make([]int, len(l.truth)), 0, 0
	for i, class := range s.Labels {
		if class == sample.NoClass {
			continue
		}
		row, answer := l.truth[class], int(s.answers[i])
		score.Pixels[row][answer]++
		pixels[class]++
		marked++
		if answer != row {
			wrong++
		}
	}
	scene := SceneScore{Name: name, Wrong: float64(wrong) / float64(max(marked, 1))}
	for class, row := range l.truth {
		if pixels[class] == 0 {
			continue
		}
		scene.Shown = append(scene.Shown, row)
		if s.result.Grid != s.Image.Grid() { // the labeller has cropped or reduced it
			continue
		}
		picture := s.Picture(class)
		for i, shown := range picture.Shown() {
			if shown {
				score.Blocks[row][column(s.result.Blocks[i].Label, l.known)]++
			}
		}
	}
	score.Scenes = append(score.Scenes, scene)
}

// measureScenes is Measure for pictures that are marked pixel by pixel.
func measureScenes(ctx context.Context, p pipeline.Processor, classes []string, data train.Dataset, skipped func(train.Item, error)) (*Score, error) {
	labeller, score, err := newSceneLabeller(p, classes, data)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	err = parallel.For(ctx, len(data.Scenes), func(i int) error {
		scene, one := data.Scenes[i], newScore(score.Classes)
		labelled, err := labeller.label(scene)
		if err == nil {
			labeller.count(one, scene.Name, &labelled)
		}
		mu.Lock()
		defer mu.Unlock()
		score.add(one)
		if err != nil && skipped != nil && ctx.Err() == nil {
			skipped(train.Item{Name: scene.Name}, err)
		}
		return nil
	})
	if err == nil && score.Pixels.Total() == 0 {
		err = errors.New("no picture could be scored")
	}
	slices.SortFunc(score.Scenes, func(a, b SceneScore) int { return cmp.Or(cmp.Compare(b.Wrong, a.Wrong), cmp.Compare(a.Name, b.Name)) })
	return score, err
}

// compareScenes splits marked pictures whole, and shares out evenly those whose
// rarest class is the same, so that every class stays on both sides if it can.
func compareScenes(ctx context.Context, methods []Method[train.Dataset], data train.Dataset, p Plan) ([]*Report, error) {
	pictures, items := make([]int, len(data.Classes)), map[string][]train.Item{}
	for _, item := range data.Items {
		pictures[item.Class]++
		items[item.Name] = append(items[item.Name], item)
	}
	if class := slices.Index(pictures, 1); class >= 0 {
		return nil, fmt.Errorf("the class %q has %w", data.Classes[class], errTooFew)
	}
	groups := make([][]int, len(data.Classes))
	for i, scene := range data.Scenes {
		rarest := slices.MinFunc(items[scene.Name], func(a, b train.Item) int { return pictures[a.Class] - pictures[b.Class] })
		groups[rarest.Class] = append(groups[rarest.Class], i)
	}
	return compare(ctx, methods, data.Classes, groups, func(indices []int) train.Dataset {
		part := train.Dataset{Classes: data.Classes, Preprocessing: data.Preprocessing}
		for _, i := range indices {
			part.Scenes, part.Items = append(part.Scenes, data.Scenes[i]), append(part.Items, items[data.Scenes[i].Name]...)
		}
		return part
	}, p)
}
