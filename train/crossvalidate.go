package train

import (
	"context"
	"slices"
	"sync"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/train/sample"
)

// A fit is a model that learned from one split of the sample.
type fit struct {
	sample.Split
	model      *models.Model
	dictionary dictionary
	blocks     codedBlocks
}

// codedBlocks holds every block of the sample, coded over one dictionary.
type codedBlocks []models.Block

func (b codedBlocks) of(c sample.Crop) []models.Block { return b[c.From:c.To] }

// crossValidate returns the model of the whole sample, which is yet to be
// calibrated, and the held-out scores of each fold. The first fold chooses the
// block classifier's cost for all the others.
func (p *plan) crossValidate(ctx context.Context, t *tangents) (final *fit, folds []*heldOutScores, err error) {
	const whole = sample.Folds // the number of the split that holds nothing out
	step := p.progress.steps("learning", 2*(sample.Folds+1))
	folds = make([]*heldOutScores, sample.Folds)
	order := []int{0, whole, 1, 2} // the final model takes longest, and so starts early
	costs, tuned := blockCosts, make(chan struct{})

	err = parallel.For(ctx, len(order), func(i int) error {
		fold := order[i]
		if fold == 0 {
			defer close(tuned)
		}
		f, err := p.newFit(ctx, t, t.Split(fold))
		if err != nil {
			return err
		}
		step()
		if fold != 0 {
			<-tuned
		}
		if err := p.trainClassifiers(ctx, t, f, costs); err != nil {
			return err
		}
		step()
		if fold == 0 {
			costs = []float64{f.model.Card.Cost}
		}
		if fold == whole {
			final = f
		} else {
			folds[fold] = scoreHeldOut(f)
		}
		return nil
	})
	return final, folds, err
}

// newFit runs the chart and dictionary stages, and codes the whole sample.
func (p *plan) newFit(ctx context.Context, t *tangents, split sample.Split) (*fit, error) {
	crops := split.Train.Unscaled()
	chart, err := p.chart(t, crops)
	if err != nil {
		return nil, err
	}
	d, err := p.dictionary(ctx, t, crops, chart)
	if err != nil {
		return nil, err
	}
	m := p.template
	m.Descriptor, m.Codebook.Chart, m.Codebook.Atoms = t.Descriptor, chart, slices.Clone(d.atoms)
	if err := p.refine(ctx, m.Dictionary(), m.Coding(), t, crops); err != nil {
		return nil, err
	}
	m.Codebook.Atoms = rounded(m.Codebook.Atoms)

	blocks, err := encode(ctx, &m, t)
	if err != nil {
		return nil, err
	}
	m.Novelty.Radii = typicalGaps(blocks, crops, m.Dictionary().Len())
	return &fit{Split: split, model: &m, dictionary: d, blocks: blocks}, nil
}

// encode codes every block of the sample over m's codebook.
func encode(ctx context.Context, m *models.Model, t *tangents) (codedBlocks, error) {
	predictor, err := models.NewPredictor(m)
	if err != nil {
		return nil, err
	}
	blocks := make(codedBlocks, t.Len())
	pointsLen, tangentsLen := t.samples*t.size, t.samples*t.dim
	return blocks, parallel.Split(ctx, len(blocks), func(_, from, to int) {
		var prediction models.Prediction
		predictor.Encode(&prediction, t.Points[from*pointsLen:to*pointsLen])
		copy(blocks[from:], prediction.Blocks)
		for i := from; i < to; i++ {
			blocks[i].Tangents = t.values[i*tangentsLen:][:tangentsLen] // which all fits share
		}
	})
}

// A progress hears how many of a stage's steps are done.
type progress func(stage string, done, total int)

// steps starts a stage, and returns the function that counts one of its steps.
func (report progress) steps(stage string, total int) (step func()) {
	var mu sync.Mutex
	done := 0
	report(stage, done, total)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		report(stage, done, total)
	}
}
