// Package masks teaches a model's mask stage from marked scenes.
//
// Each scene is seen in several views, which all four first stages describe:
// those that cross-validation trained without one fold, and the final one. On
// top of each, a context net and a cell net learn from the views outside that fold.
// The held-out folds then choose what the final model keeps: the blocks' place
// in the frame, the context net, the cell net, and its sharpening.
package masks

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"streamcode/classifier"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train/sample"
)

// whole is the number of the first stage that held nothing out.
const whole = sample.Folds

// Options hold what the stage learns from.
type Options struct {
	Scenes       []sample.FoldedScene
	Models       [whole + 1]*models.Model // the first stage without each fold, and then the final one
	Find         plugins.Finder
	Augmentation sample.Augmentation
	Seed         uint64

	// Effort, from 1, multiplies the blocks that are described, and the context net grows with it.
	Effort int
	// Rejects says that the last class will become a models.Rejection. That
	// works on the context net's chances, so they stay as they were learned.
	Rejects bool
	// Weights multiplies the weight of each class in the nets' training.
	Weights []float32

	// Steps starts a part of the work, and returns the function that counts one of its steps.
	Steps func(name string, total int) (step func())
}

// A Result is a trained stage.
type Result struct {
	Stage *models.MaskStage // nil if nothing that was learned helps

	// Pixels is the confusion of the pixels of so many held-out Pictures. There
	// are none if the scenes were too few to hold any out whole.
	Pixels   classifier.Confusion
	Pictures int

	// Folds holds the model that held out each fold, with its stage. It is nil without such scenes, or a Stage.
	Folds []*models.Model

	Novelties []float32 // of marked blocks, mixed ones too, to the final first stage
}

type trainer struct {
	Options
	describer  *pipeline.Describer
	classes    int
	pixels     atomic.Int64 // of all the scenes, once they are read
	tiled      bool         // the folds hold tiles of the scenes
	predictors [whole + 1]*models.Predictor
}

// Train returns the stage for the final model.
func Train(ctx context.Context, o Options) (result Result, err error) {
	t, err := newTrainer(o)
	if err != nil {
		return result, err
	}
	views, err := t.collect(ctx, t.Steps("reading scenes", len(t.Scenes)))
	if err != nil || !t.enough(views) {
		return result, err
	}
	for _, v := range views {
		result.Novelties = append(result.Novelties, v.novelties...)
	}
	candidates, err := t.trainCandidates(ctx, views)
	if err != nil {
		return result, err
	}
	scores, pictures, err := t.validate(ctx, candidates)
	if err != nil {
		return result, err
	}
	best := choose(scores, len(o.Scenes))
	result.Stage = candidates[whole][best]
	if !t.tiled {
		result.Pixels, result.Pictures = scores[best], pictures
	}
	for fold := 0; fold < whole && !t.tiled && result.Stage != nil; fold++ {
		m := *t.Models[fold]
		m.Masks = candidates[fold][best]
		result.Folds = append(result.Folds, &m)
	}
	return result, nil
}

func newTrainer(o Options) (t *trainer, err error) {
	t = &trainer{Options: o, classes: len(o.Models[whole].Classes)}
	if t.Find == nil {
		t.Find = pipeline.FindBuiltin
	}
	if t.describer, err = pipeline.FindDescriber(o.Models[whole].Descriptor, t.Find); err != nil {
		return nil, err
	}
	t.Scenes = slices.Clone(o.Scenes)
	rng := rand.New(rand.NewPCG(o.Seed, 0))
	rng.Shuffle(len(t.Scenes), func(i, j int) { t.Scenes[i], t.Scenes[j] = t.Scenes[j], t.Scenes[i] })
	t.Scenes = t.Scenes[:min(len(t.Scenes), maxScenes)]

	for fold := range whole {
		t.tiled = t.tiled || !slices.ContainsFunc(t.Scenes, func(s sample.FoldedScene) bool { return s.Fold == fold })
	}
	if t.tiled { // which no first stage has held out
		t.Scenes = inTiles(t.Scenes)
		for fold := range whole {
			t.Models[fold] = t.Models[whole]
		}
	}
	for fold, m := range t.Models {
		if t.predictors[fold], err = models.NewPredictor(m); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// inTiles returns each scene once for each fold, with the marks of that fold's tiles only.
func inTiles(scenes []sample.FoldedScene) (tiled []sample.FoldedScene) {
	for _, scene := range scenes {
		for fold := range whole {
			load := func() (sample.Marked, error) {
				m, err := scene.Load()
				side := max(min(m.Image.Width, m.Image.Height)/4, 1)
				m.Labels = slices.Clone(m.Labels)
				for i := range m.Labels {
					if (i%m.Image.Width/side+i/m.Image.Width/side)%whole != fold {
						m.Labels[i] = sample.NoClass
					}
				}
				return m, err
			}
			tiled = append(tiled, sample.FoldedScene{Scene: sample.Scene{Name: scene.Name, Load: load}, Fold: fold})
		}
	}
	return tiled
}

// enough reports whether every fold leaves something to learn from.
func (t *trainer) enough(views []*described) bool {
	const leastCells = 100
	for fold := range whole {
		cells := 0
		for _, v := range views {
			if v.fold != fold {
				cells += len(v.cells)
			}
		}
		if cells < leastCells {
			return false
		}
	}
	return true
}
