package train

import (
	"context"

	"streamcode/classifier"
	"streamcode/models"
)

// costs are the regularisation settings of the classifiers.
type costs struct {
	block  float64
	kernel float64 // 0 if the block classifier is to label frames too
}

// The costs to choose from, rising.
var (
	blockCosts  = []float64{3, 30, 300, 3000}
	kernelCosts = []float64{2e3, 1e4}
)

// trainClassifiers gives f's model its classifiers.
func (p *plan) trainClassifiers(ctx context.Context, t *tangents, f *fit, c costs) (err error) {
	m := f.model
	m.Card.Cost = c.block
	if m.Block.Linear, err = p.blockTrainer(ctx, t, f)(c.block); err != nil || c.kernel == 0 {
		return err
	}
	if problem := newKernelProblem(f, t.Pictures, p.seed); problem != nil {
		m.Kernel, err = problem.solve(c.kernel)
	}
	return err
}

// tuneClassifiers is like trainClassifiers, with the costs that do best on f's
// held-out crops. It returns those, and the merit of the block classifier.
func (p *plan) tuneClassifiers(ctx context.Context, t *tangents, f *fit) (c costs, merit float64, err error) {
	m := f.model
	c.block, merit, err = climb(blockCosts, p.blockTrainer(ctx, t, f), func(l *classifier.Linear) float64 {
		m.Block.Linear = l
		return scoreBlocks(f, f.HeldOut.Unscaled()).merit()
	})
	if err != nil || !p.kernel {
		return c, merit, err
	}
	problem := newKernelProblem(f, t.Pictures, p.seed)
	if problem == nil {
		return c, merit, nil
	}
	meritWithout := scoreCrops(f).merit()
	cost, meritWith, err := climb(kernelCosts, problem.solve, func(k *models.KernelClassifier) float64 {
		m.Kernel = k
		return scoreCrops(f).merit()
	})
	// One fold is a noisy judge, so the kernel classifier goes only if it errs clearly more.
	const clearly = 1.25
	if 1-meritWith > clearly*(1-meritWithout) {
		m.Kernel = nil
	} else {
		c.kernel = cost
	}
	return c, merit, err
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

// blockTrainer returns the function that trains the block classifier for a
// cost, each time starting from the last solution.
func (p *plan) blockTrainer(ctx context.Context, t *tangents, f *fit) func(cost float64) (*classifier.Linear, error) {
	problem := classifier.Problem{Classes: len(t.Classes), Features: f.model.BlockFeatures()}
	for _, crop := range f.Train.Unscaled() {
		for _, block := range f.blocks.of(crop) {
			problem.Examples = append(problem.Examples, block.Features)
			problem.Labels = append(problem.Labels, crop.Class)
		}
	}
	var s scaling
	if p.scaling != nil {
		var err error
		if s, err = p.scaling(f.model.Dictionary(), t.origin, problem); err != nil {
			return func(float64) (*classifier.Linear, error) { return nil, err }
		}
		s.apply(&problem)
	}
	trainer := classifier.NewTrainer(problem)
	return func(cost float64) (*classifier.Linear, error) {
		l, err := trainer.Train(ctx, cost)
		if err != nil {
			return nil, err
		}
		return s.undo(l), nil
	}
}
