package train

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"streamcode/classifier"
	"streamcode/models"
	"streamcode/riemann"
)

// Resume returns the options that continue from m, with its own preset and extractors.
func Resume(m *models.Model) Options {
	o := Options{Preset: Presets[0], From: m}
	if i := slices.IndexFunc(Presets, func(p Preset) bool { return p.Name == m.Preset }); i >= 0 {
		o.Preset = Presets[i]
	} else if m.Rule != riemann.Affine {
		o.Preset = Flat(m.Rule)
	}
	if m.Card.Augmented {
		o.Augmentation = Full
	}
	o.Name, o.Coding, o.SeesChart = m.Preset, m.Coding(), m.SeesChart
	o.AtomsPerClass, o.MaxAtoms = []int{max(m.Dictionary().Len()/len(m.Classes), 1)}, riemann.MaxAtoms
	o.Extractors, o.ColourExtractors = nil, nil
	return o
}

// ErrLostClass says that continuing from a model would lose some of its classes.
var ErrLostClass = errors.New("there are no examples of the model's classes")

// checkClasses also refuses to lose a class of o.From unasked.
func (o *Options) checkClasses(classes []string) error {
	if o.From != nil && !o.Forget {
		if lost := o.Lost(classes); len(lost) > 0 {
			return fmt.Errorf("%w %q", ErrLostClass, lost)
		}
	}
	return models.ValidateClasses(classes)
}

// Lost returns the classes of o.From that are not among the given ones.
func (o *Options) Lost(classes []string) []string {
	return slices.DeleteFunc(slices.Clone(o.From.Classes), func(name string) bool { return slices.Contains(classes, name) })
}

// inherit returns, for each of classes, the atoms that m labels as it. It adds
// them to the sample, so that the new classifier is also taught the looks of a
// class that only m has seen.
func (s *sample) inherit(m *models.Model, classes []string) ([][]int, error) {
	d, layout := m.Dictionary(), m.Layout()
	coder, err := riemann.NewCoder(d, m.Coding())
	if err != nil {
		return nil, err
	}
	atoms := make([][]int, len(classes))
	for j := 0; j < d.Len() && m.Rule == riemann.Affine; j++ {
		var codes riemann.Codes
		block := slices.Repeat(riemann.Convert[float32](d.Atom(j)), layout.Samples)
		coder.Encode(&codes, block)
		name := m.Classes[m.Block.Predict(layout.Features(classifier.Vector{}, &codes, 0))]
		if class := slices.Index(classes, name); class >= 0 {
			atoms[class] = append(atoms[class], j)
			s.add(block, view{class: class, fold: neverHeldOut, kind: distorted})
		}
	}
	return atoms, nil
}

// resume gives the fit the chart and atoms of o.From. A class without atoms gets
// new ones, and then all move a little towards the sample.
func (t *fit) resume(ctx context.Context, perClass int, o *Options) error {
	m := t.model
	if m.Chart = o.From.Chart; m.Rule != riemann.Affine { // whose atoms belong to no class
		m.Atoms = o.From.Atoms
		return nil
	}
	if m.Chart != nil {
		t.projection = m.Chart.Projection
	}
	if err := t.seedAtoms(ctx, perClass, o); err != nil {
		return err
	}
	return t.nudgeAtoms(ctx, o.Seed)
}

// keepRadii lets no inherited atom's radius shrink. The chart and the atoms may
// have seen the blocks that are now held out, which then lie too near.
func (t *fit) keepRadii(old []float32) {
	radii := t.model.Novelty.Radii
	if t.atomClasses == nil { // the atoms are the old ones, in their order
		for j, radius := range old {
			radii[j] = max(radii[j], radius)
		}
	}
	for class, atoms := range t.inherited {
		first := slices.Index(t.atomClasses, class)
		for k, j := range atoms {
			radii[first+k] = max(radii[first+k], old[j])
		}
	}
}

// nudgeAtoms runs one pass of online learning over a part of the sample.
func (t *fit) nudgeAtoms(ctx context.Context, seed uint64) error {
	const batch, experience, costlyNumbers = 128, 20, 1 << 15
	m, limit := t.model, 8*batch
	if t.costly() {
		limit = costlyNumbers / t.size
	}
	chosen, _ := t.pick(forBlocks(t.learn), limit)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	learner := riemann.NewOnline(m.Dictionary(), m.Coding(), experience)
	for some := range slices.Chunk(chosen, batch) {
		if _, err := learner.Update(ctx, t.gather(some)); err != nil {
			return err
		}
	}
	m.Atoms = rounded(m.Atoms)
	return nil
}
