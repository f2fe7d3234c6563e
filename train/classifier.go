package train

import (
	"context"

	"streamcode/classifier"
)

// blockCosts are those to choose from, rising.
var blockCosts = []float64{3, 30, 300, 3000}

// trainBlockClassifier gives f's model its block classifier.
func (p *plan) trainBlockClassifier(ctx context.Context, t *tangents, f *fit, cost float64) error {
	problem, scaling, err := p.blockProblem(t, f)
	if err != nil {
		return err
	}
	l, err := classifier.Train(ctx, problem, cost)
	if err != nil {
		return err
	}
	f.model.Block.Linear, f.model.Card.Cost = scaling.undo(l), cost
	return nil
}

// tuneBlockClassifier also chooses the cost. It raises that for as long as the
// classifier does better on the held-out blocks.
func (p *plan) tuneBlockClassifier(ctx context.Context, t *tangents, f *fit) error {
	// One fold cannot resolve a smaller difference. As the final model learns from more, the closer fit then wins.
	const tie = 0.002
	problem, scaling, err := p.blockProblem(t, f)
	if err != nil {
		return err
	}
	m, trainer := f.model, classifier.NewTrainer(problem)
	var lastMerit float64
	for _, cost := range blockCosts {
		l, err := trainer.Train(ctx, cost)
		if err != nil {
			return err
		}
		last := m.Block.Linear
		m.Block.Linear = scaling.undo(l)
		merit := f.scoreBlocks(f.HeldOut.Unscaled()...).merit()
		if merit < lastMerit-tie {
			m.Block.Linear = last
			break
		}
		lastMerit, m.Card.Cost = merit, cost
	}
	return nil
}

// blockProblem returns f's training blocks as the SVM is to see them, and the scaling that made them so.
func (p *plan) blockProblem(t *tangents, f *fit) (classifier.Problem, scaling, error) {
	problem := classifier.Problem{Classes: len(t.Classes), Features: f.model.BlockFeatures()}
	for _, crop := range f.Train.Unscaled() {
		for _, block := range f.blocks.of(crop) {
			problem.Examples = append(problem.Examples, block.Features)
			problem.Labels = append(problem.Labels, crop.Class)
		}
	}
	if p.scaling == nil {
		return problem, scaling{}, nil
	}
	s, err := p.scaling(f.model.Dictionary(), t.origin, problem)
	if err == nil {
		s.apply(&problem)
	}
	return problem, s, err
}
