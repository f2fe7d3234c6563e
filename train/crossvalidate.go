package train

import (
	"context"
	"sync"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/train/sample"
)

// A validation is what cross-validation leaves for calibration.
type validation struct {
	final        *fit            // of the whole sample, without its blocks
	ownNovelties []cropNovelties // of its training crops
	heldOut      []*heldOutScores
	folds        []*models.Model // each nil, unless the plan keeps them
}

// crossValidate fits a model without each fold, and one to the whole sample. The first
// fold chooses for all the block classifier's cost, and whether to keep the kernel classifier.
func (p *plan) crossValidate(ctx context.Context, t *tangents) (*validation, error) {
	const whole = sample.Folds // the number of the split that holds nothing out
	step := p.progress.steps("learning", 2*(sample.Folds+1))
	v := &validation{heldOut: make([]*heldOutScores, sample.Folds), folds: make([]*models.Model, sample.Folds)}
	order := []int{0, whole, 1, 2} // the final model takes longest, and so starts early
	cost, dropKernel := blockCosts[0], false
	tuned := make(chan struct{}) // closed once the first fold has chosen those two, or has failed
	endTuning := sync.OnceFunc(func() { close(tuned) })

	return v, parallel.For(ctx, len(order), func(i int) error {
		fold := order[i]
		if fold == 0 {
			defer endTuning()
		}
		f, err := p.newFit(ctx, t, t.Split(fold))
		if err != nil {
			return err
		}
		if p.kernel {
			if f.model.Kernel, err = trainKernel(f, p.seed); err != nil {
				return err
			}
		}
		step()
		if fold == 0 {
			if err := p.tuneBlockClassifier(ctx, t, f); err != nil {
				return err
			}
			cost, dropKernel = f.model.Card.Cost, f.kernelLoses()
			endTuning()
		} else {
			<-tuned
			if err := p.trainBlockClassifier(ctx, t, f, cost); err != nil {
				return err
			}
		}
		if dropKernel {
			f.model.Kernel = nil
		}
		step()

		if fold == whole {
			v.final, v.ownNovelties = f, novelties(f, f.Train.Unscaled())
			f.blocks = nil
			return nil
		}
		v.heldOut[fold] = scoreHeldOut(f)
		if p.keepFolds {
			v.folds[fold] = f.model
		}
		return nil
	})
}
