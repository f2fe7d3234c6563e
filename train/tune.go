package train

import (
	"context"

	"streamcode/classifier"
	"streamcode/models"
)

// settings are what training picks from the data.
type settings struct {
	perClass  int     // atoms
	blockCost float64 // of the block classifier
	frameCost float64 // of the frame classifier; 0 if the block classifier does better
}

// The costs to choose from, rising.
var (
	blockCosts = []float64{3, 30, 300, 3000}
	frameCosts = []float64{2e3, 1e4}
)

// tie is a difference in merit that one fold cannot resolve. As the final model
// learns from more, the closer fit then wins: the higher cost, and the larger dictionary.
const tie = 0.002

// tune picks the costs that do best on the held-out views, leaves the model
// trained with them, and returns its merit.
func (t *fit) tune(ctx context.Context, s *settings, seed uint64) (merit float64, err error) {
	m := t.model
	s.blockCost, merit, err = climb(blockCosts, t.blockTrainer(ctx), func(l *classifier.Linear) float64 {
		m.Block = l
		return t.scoreBlocks(t.heldOut).merit()
	})
	frames := t.frameProblem(seed)
	if err != nil || frames == nil {
		return merit, err
	}
	pooledMerit := t.scoreViews().merit()
	cost, frameMerit, err := climb(frameCosts, frames.solve, func(f *models.FrameClassifier) float64 {
		m.Frame = f
		return t.scoreViews().merit()
	})
	// One fold is a noisy judge, so the frame classifier goes only if it errs clearly more.
	const clearly = 1.25
	if s.frameCost = cost; 1-frameMerit > clearly*(1-pooledMerit) {
		m.Frame, s.frameCost = nil, 0
	}
	return merit, err
}

// climb tries classifiers of rising cost for as long as their merit rises.
// The best is the last that it tries.
func climb[T any](costs []float64, train func(cost float64) (*T, error), try func(*T) float64) (cost, best float64, err error) {
	var last *T
	for _, next := range costs {
		l, err := train(next)
		if err != nil {
			return 0, 0, err
		}
		merit := try(l)
		if last != nil && merit < best-tie {
			return cost, try(last), nil
		}
		cost, best, last = next, merit, l
	}
	return cost, best, nil
}

// classify trains the model's classifiers with given costs.
func (t *fit) classify(ctx context.Context, s settings, seed uint64) (err error) {
	if t.model.Block, err = t.blockTrainer(ctx)(s.blockCost); err != nil || s.frameCost == 0 {
		return err
	}
	if frames := t.frameProblem(seed); frames != nil {
		t.model.Frame, err = frames.solve(s.frameCost)
	}
	return err
}
