package train

import (
	"context"
	"errors"
	"slices"

	"streamcode/classifier"
	"streamcode/models"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// Resume returns the options that continue from m, with its own preset, extractors and preprocessing.
func Resume(m *models.Model) Options {
	o := Options{Preset: Presets[0], From: m, Preprocessing: m.Preprocessing}
	if i := slices.IndexFunc(Presets, func(p Preset) bool { return p.Name == m.Preset }); i >= 0 {
		o.Preset = Presets[i]
	} else if m.Codebook.Rule != riemann.Affine {
		o.Preset = Flat(m.Codebook.Rule)
	}
	if m.Card.Augmented {
		o.Augmentation = Full
	}
	o.Name = m.Preset
	o.Coding = m.Coding()
	o.SeesChart = m.Block.SeesChart
	o.AtomsPerClass = max(m.Dictionary().Len()/len(m.Classes), 1)
	o.MaxAtoms = riemann.MaxAtoms
	o.Extractors, o.ColourExtractors = nil, nil
	return o
}

// ErrLostClass says that continuing from a model would lose some of its classes.
var ErrLostClass = errors.New("there are no examples of the model's classes")

// Lost returns the classes of o.From, if that is set, that are not among the given ones.
func (o *Options) Lost(classes []string) []string {
	if o.From == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.From.Classes), func(name string) bool { return slices.Contains(classes, name) })
}

// inheritAtoms returns the atoms that old labels as one of the sample's classes.
// It adds them to the sample too, so that the new classifier is also taught the
// looks of a class that only old has seen.
func inheritAtoms(old *models.Model, s *sample.Sample) (d dictionary, err error) {
	predictor, err := models.NewPredictor(old)
	if err != nil {
		return d, err
	}
	atoms := old.Dictionary()
	var prediction models.Prediction
	for j := range atoms.Len() {
		block := slices.Repeat(riemann.Convert[float32](atoms.Atom(j)), old.Descriptor.Samples())
		predictor.Predict(&prediction, block)
		name := models.Unknown
		if best, _ := classifier.Best(old.AppendChances(nil, &prediction.Blocks[0])); best < len(old.Classes) {
			name = old.Classes[best]
		}
		class := slices.Index(s.Classes, name)
		if class < 0 {
			continue
		}
		d.atoms = append(d.atoms, atoms.Atom(j)...)
		d.classes = append(d.classes, class)
		d.leastRadii = append(d.leastRadii, old.Novelty.Radii[j])
		s.Add(block, sample.Crop{Class: class, Fold: sample.NeverHeldOut, Kind: sample.Distorted})
	}
	return d, nil
}

// extending keeps the atoms of d, and runs a stage for the classes that have none in it.
func extending(d dictionary, stage dictionaryStage) dictionaryStage {
	return func(ctx context.Context, t *tangents, crops sample.Crops, chart *riemann.Chart) (dictionary, error) {
		crops = crops.Where(func(c sample.Crop) bool { return !slices.Contains(d.classes, c.Class) })
		added, err := stage(ctx, t, crops, chart)
		return dictionary{slices.Concat(d.atoms, added.atoms), slices.Concat(d.classes, added.classes), d.leastRadii}, err
	}
}
