package train

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/riemann"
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

// tie is a difference in merit that one fold cannot resolve. As the final model
// learns from more, the closer fit then wins: the higher cost, and the larger dictionary.
const tie = 0.002

// crossValidate returns the model of the whole sample, which is yet to be
// calibrated, and the held-out scores of each fold.
func (p *plan) crossValidate(ctx context.Context, t *tangents) (final *fit, folds []*heldOutScores, err error) {
	const whole = sample.Folds // the number of the split that holds nothing out
	step := p.steps("learning", len(p.sizes)+2*sample.Folds+1)

	var splits [whole + 1]sample.Split
	var charts [whole + 1]*riemann.Chart
	err = parallel.For(ctx, len(splits), func(fold int) (err error) {
		defer step()
		splits[fold] = t.Split(fold)
		charts[fold], err = p.chart(t, splits[fold].Train.Unscaled())
		return err
	})
	if err != nil {
		return nil, nil, err
	}

	// The first fold tries each size of dictionary, and finds the best costs for it.
	trials := make([]trial, len(p.sizes))
	err = parallel.For(ctx, len(trials), func(i int) error {
		defer step()
		f, err := p.newFit(ctx, t, splits[0], charts[0], p.sizes[i])
		if err != nil {
			return err
		}
		trials[i].size = p.sizes[i]
		if trials[i].costs, trials[i].merit, err = p.tuneClassifiers(ctx, t, f); err == nil {
			trials[i].scores = scoreHeldOut(f)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	best := bestTrial(trials)

	folds = make([]*heldOutScores, sample.Folds)
	folds[0] = best.scores
	err = parallel.For(ctx, whole, func(i int) error {
		defer step()
		fold := whole - i // the final model takes longest, and so starts first
		f, err := p.newFit(ctx, t, splits[fold], charts[fold], best.size)
		if err == nil {
			err = p.trainClassifiers(ctx, t, f, best.costs)
		}
		if fold == whole {
			final = f
		} else if err == nil {
			folds[fold] = scoreHeldOut(f)
		}
		return err
	})
	return final, folds, err
}

// A trial is the outcome of one size of dictionary on the first fold.
type trial struct {
	size   int
	costs  costs
	merit  float64
	scores *heldOutScores
}

// bestTrial returns the last of trials that ties with the best.
func bestTrial(trials []trial) trial {
	top := slices.MaxFunc(trials, func(a, b trial) int { return cmp.Compare(a.merit, b.merit) })
	for _, t := range slices.Backward(trials) {
		if t.merit >= top.merit-tie {
			return t
		}
	}
	return top
}

// newFit runs the dictionary stage, and codes the whole sample.
func (p *plan) newFit(ctx context.Context, t *tangents, split sample.Split, chart *riemann.Chart, size int) (*fit, error) {
	crops := split.Train.Unscaled()
	d, err := p.dictionary(ctx, t, crops, chart, size)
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

// steps starts a stage, and returns the function that counts one of its steps.
func (p *plan) steps(stage string, total int) (step func()) {
	var mu sync.Mutex
	done := 0
	p.progress(stage, done, total)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		p.progress(stage, done, total)
	}
}
