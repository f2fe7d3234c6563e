package models

import (
	"errors"
	"math"

	"streamcode/classifier"
	"streamcode/internal/linalg"
)

// A KernelClassifier scores a frame from the Gaussian
// kernel between its Pool.Profile and those of some training pictures.
type KernelClassifier struct {
	Centre, Scale []float32          `json:"-"` // standardise a profile
	Exemplars     []float32          `json:"-"` // standardised profiles, end to end
	Linear        *classifier.Linear `json:"-"`
}

// Standardise centres and scales a profile in place, to unit length.
func (k *KernelClassifier) Standardise(profile []float32) {
	for i, v := range profile {
		profile[i] = (v - k.Centre[i]) * k.Scale[i]
	}
	linalg.Normalise(profile)
}

// Similarities returns exp(−‖x−e‖²) for each of some standardised profiles x and each exemplar e.
func (k *KernelClassifier) Similarities(profiles []float32) []float32 {
	similarities := linalg.Products(profiles, k.Exemplars, len(k.Centre))
	for j, cos := range similarities {
		similarities[j] = float32(math.Exp(2 * float64(cos-1)))
	}
	return similarities
}

// Features returns what k.Linear sees: the similarities and, in a model of version 1, the pooled code.
func (k *KernelClassifier) Features(p *Pool) []float32 {
	profile := p.Profile()
	k.Standardise(profile)
	features := k.Similarities(profile)
	if len(features) < k.Linear.Features() {
		features = append(features, p.rootCode()...)
	}
	return features
}

func (k *KernelClassifier) store(a arrays) {
	a["profile_centre"], a["profile_scale"] = k.Centre, k.Scale
	a["exemplars"] = k.Exemplars
	a["frame_weights"] = k.Linear.Weights()
}

func (k *KernelClassifier) restore(a arrays, m *Model) {
	k.Centre, k.Scale = a["profile_centre"], a["profile_scale"]
	k.Exemplars = a["exemplars"]
	k.Linear = a.linear("frame_weights", m)
}

func (k *KernelClassifier) validate(m *Model) error {
	_, dim := m.Descriptor.Manifold().Dims()
	profile := 2 * dim
	switch {
	case m.Codebook.Chart == nil, len(k.Centre) != profile, len(k.Scale) != profile, len(k.Exemplars) == 0, len(k.Exemplars)%profile != 0:
		return errors.New("the exemplars do not fit the extractors")
	case !finite(k.Centre), !finite(k.Scale), !finite(k.Exemplars),
		!m.fits(k.Linear, len(k.Exemplars)/profile) && !m.fits(k.Linear, len(k.Exemplars)/profile+m.Dictionary().Len()):
		return errors.New("the kernel classifier does not fit the exemplars and the classes")
	}
	return nil
}
