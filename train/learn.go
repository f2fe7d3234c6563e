package train

import (
	"context"
	"slices"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/riemann"
)

// A split is the views that a model learns from and is judged on, with the
// projection of its chart, which is nil unless one is to be learned.
type split struct {
	learn, heldOut []view
	projection     []float32
}

// splits returns one split for each fold, and then one that holds nothing out.
func (f *space) splits(ctx context.Context, o *Options, advance func()) ([]split, error) {
	splits := make([]split, folds+1)
	return splits, parallel.For(ctx, len(splits), func(fold int) (err error) {
		defer advance()
		s, dimension := &splits[fold], o.ChartDim
		s.learn, s.heldOut = f.divide(fold)
		if len(f.pictures) == 1 { // a defect may show in any direction
			dimension *= 2
		}
		if dimension > 0 && o.From == nil && o.Coding.Rule == riemann.Affine {
			s.projection, err = f.chartRows(forBlocks(s.learn), dimension)
		}
		return err
	})
}

// candidates returns the sizes of the dictionary to choose from.
func (f *space) candidates(o *Options) []settings {
	const blocksEach = 1500
	classes := len(f.pictures)
	switch {
	case o.Atoms > 0:
		return []settings{{perClass: (o.Atoms + classes - 1) / classes}}
	case classes == 1: // no errors to choose by; few atoms leave a defect nowhere to hide
		return []settings{{perClass: min(max(f.blocks()/blocksEach, 4), o.MaxAtoms)}}
	}
	most := max(o.MaxAtoms/classes, min(o.AtomsPerClass[0], riemann.MaxAtoms/classes))
	var candidates []settings
	for _, perClass := range o.AtomsPerClass {
		candidates = append(candidates, settings{perClass: min(perClass, most)})
	}
	return slices.Compact(candidates)
}

// bestModel picks the settings on the first fold, and then fits the other folds and the final model.
func (f *space) bestModel(ctx context.Context, classes []string, o *Options) (*models.Model, error) {
	candidates := f.candidates(o)
	advance := o.stage("learning", len(candidates)+2*folds+1)
	splits, err := f.splits(ctx, o, advance)
	if err != nil {
		return nil, err
	}

	merits, trials := make([]float64, len(candidates)), make([]*verdict, len(candidates))
	err = parallel.For(ctx, len(candidates), func(i int) error {
		defer advance()
		t, err := f.newFit(ctx, splits[0], candidates[i].perClass, o)
		if err == nil {
			merits[i], err = t.tune(ctx, &candidates[i], o.Seed)
		}
		if err == nil {
			trials[i] = t.judge()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	best := len(merits) - 1
	for merits[best] < slices.Max(merits)-tie {
		best--
	}
	chosen, verdicts := candidates[best], [folds]*verdict{trials[best]}

	var final *fit
	err = parallel.For(ctx, folds, func(i int) error {
		defer advance()
		fold := folds - i // the final model takes longest, and so starts first
		t, err := f.newFit(ctx, splits[fold], chosen.perClass, o)
		if err == nil {
			err = t.classify(ctx, chosen, o.Seed)
		}
		if fold == folds {
			final = t
		} else if err == nil {
			verdicts[fold] = t.judge()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	m := final.model
	m.Classes, m.Card.Cost = classes, chosen.blockCost
	m.Card.HeldOut = merge(verdicts[1:]).report(classes, f.cutUp)
	if f.bare && m.Card.HeldOut != nil {
		m.Card.HeldOut.On = models.OnPoints
	}
	final.calibrate(merge(verdicts[:]))
	if o.From != nil {
		final.keepRadii(o.From.Novelty.Radii)
	}
	return m, nil
}
