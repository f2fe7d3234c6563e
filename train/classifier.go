package train

import (
	"context"

	"streamcode/classifier"
)

// blockCosts are those to choose from, rising.
var blockCosts = []float64{3, 30, 300, 3000}

// trainClassifiers gives f's model its classifiers. It tries the block classifier
// with each of some rising costs, for as long as it does better on the held-out crops.
func (p *plan) trainClassifiers(ctx context.Context, t *tangents, f *fit, costs []float64) error {
	// One fold cannot resolve a smaller difference. As the final model learns from more, the closer fit then wins.
	const tie = 0.002
	m, train := f.model, p.blockTrainer(ctx, t, f)
	var best float64
	for _, cost := range costs {
		last := m.Block.Linear
		var err error
		if m.Block.Linear, err = train(cost); err != nil {
			return err
		}
		merit := 0.0
		if len(costs) > 1 {
			merit = scoreBlocks(f, f.HeldOut.Unscaled()).merit()
		}
		if merit < best-tie {
			m.Block.Linear = last
			break
		}
		best, m.Card.Cost = merit, cost
	}
	if !p.kernel {
		return nil
	}
	var err error
	m.Kernel, err = trainKernel(f, p.seed)
	return err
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
