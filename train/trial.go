package train

import (
	"context"
	"image"
	"slices"

	"streamcode/classifier"
	"streamcode/internal/parallel"
	"streamcode/internal/simd"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train/sample"
)

// A trial is a held-out picture, or a crop of one.
type trial struct {
	chances func(block int) []float32 // of each class
	truth   []int                     // the class of each block, or sample.NoClass
	shows   []int                     // the classes that are marked anywhere in it
}

// cropTrials returns the trials of the held-out crops.
func cropTrials(h *heldOutScores, m *models.Model) (trials []trial) {
	blocks := h.blocks // which are in the order of the novelties
	for _, crop := range h.novelties {
		own := blocks[:crop.Len()]
		blocks = blocks[crop.Len():]
		chances := func(i int) []float32 {
			all := make([]float32, len(m.Classes))
			for k, chance := range own[i].chances(m.Block.Sharpness) {
				all[own[i].classes[k]] = float32(chance)
			}
			return all
		}
		trials = append(trials, trial{chances: chances, truth: slices.Repeat([]int{crop.Class}, len(own)), shows: []int{crop.Class}})
	}
	return trials
}

// sceneTrials labels each scene with the model, which has a mask stage, that held it out.
func sceneTrials(ctx context.Context, scenes []sample.FoldedScene, folds []*models.Model, find plugins.Finder) ([]trial, error) {
	labellers := make([]*pipeline.Labeller, len(folds))
	for fold, m := range folds {
		l, err := pipeline.NewLabeller(m, pipeline.Options{Find: find})
		if err != nil {
			return nil, err
		}
		labellers[fold] = l
	}
	trials := make([]trial, len(scenes))
	err := parallel.For(ctx, len(scenes), func(i int) error {
		if scenes[i].Fold == sample.NeverHeldOut {
			return nil
		}
		scene, ok := scenes[i].Reload()
		if !ok {
			return nil
		}
		var r pipeline.Result
		if err := labellers[scenes[i].Fold].Process(&r, &pipeline.Frame{Image: scene.Image, Still: true, Preprocessed: true}); err != nil {
			return err
		}
		trials[i] = newSceneTrial(&scene, &r)
		return nil
	})
	return slices.DeleteFunc(trials, func(t trial) bool { return t.truth == nil }), err
}

// newSceneTrial takes the class of a block from the pixel at its centre.
func newSceneTrial(scene *sample.Marked, r *pipeline.Result) trial {
	t := trial{chances: simd.NewMatrix(r.Chances, len(r.Classes)).Row}
	for i := range r.Blocks {
		centre := r.Grid.Bounds(i).Min.Add(image.Pt(plugins.BlockSize/2, plugins.BlockSize/2))
		t.truth = append(t.truth, int(scene.Labels[centre.Y*r.Grid.Width+centre.X]))
	}
	for class := range r.Classes {
		if slices.Contains(scene.Labels, int16(class)) {
			t.shows = append(t.shows, class)
		}
	}
	return t
}

// An answer is a block's class, with its chance.
type answer struct {
	class  int
	chance float32
}

// answers returns that of each block. Its class is the last, unknown, where r rejects the block.
func (t trial) answers(r *models.Rejection) []answer {
	answers, unknown := make([]answer, len(t.truth)), len(r.Floors)
	for i := range answers {
		chances := t.chances(i)
		proposed, _ := classifier.Best(chances[:unknown])
		class, novelty := r.Judge(chances, proposed, 1)
		if novelty > 1 {
			class = unknown
		}
		answers[i] = answer{class, chances[class]}
	}
	return answers
}
