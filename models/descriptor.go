package models

import (
	"cmp"
	"slices"

	"streamcode/plugins"
	"streamcode/riemann"
)

// A Descriptor joins the points of several extractors into one point of a
// product manifold. Where an extractor is pooled, a block has as many joined
// points as that has, and the other extractors' points stand in each of them.
type Descriptor []Extractor

// An Extractor is one part of a Descriptor.
type Extractor struct {
	plugins.Spec

	// Scales weighs the extractor's factors: one for each of its points, or one
	// in all if it is pooled.
	Scales []float64 `json:"scales"`

	// Probe holds ProbeLen numbers of the extractor's answer to a fixed picture,
	// by which a changed extractor is noticed. A model of points has none.
	Probe []float32 `json:"-"`

	// Network is the one that the extractor runs, if any.
	Network Network `json:"-"`
}

// ProbeLen is the length of an Extractor.Probe.
const ProbeLen = 256

// NewDescriptor joins extractors, with every scale 1.
func NewDescriptor(specs ...plugins.Spec) Descriptor {
	d := make(Descriptor, len(specs))
	for i, spec := range specs {
		d[i] = Extractor{Spec: spec, Scales: slices.Repeat([]float64{1}, factors(spec))}
	}
	return d
}

func factors(spec plugins.Spec) int {
	if spec.Pooled {
		return 1
	}
	return spec.Points
}

// ManifoldOf returns the manifold of one of an extractor's points.
func ManifoldOf(spec plugins.Spec) riemann.Manifold {
	switch spec.Manifold {
	case plugins.SPD:
		return riemann.SPD(spec.Size)
	case plugins.Sphere:
		return riemann.Sphere(spec.Size)
	default:
		return riemann.Euclidean(spec.Size)
	}
}

// Manifold returns the space of the joined points.
func (d Descriptor) Manifold() riemann.Product {
	var product riemann.Product
	for _, e := range d {
		for _, scale := range e.Scales {
			product = append(product, riemann.Factor{Manifold: ManifoldOf(e.Spec), Scale: scale})
		}
	}
	return product
}

// Samples returns the number of joined points a block.
func (d Descriptor) Samples() int {
	for _, e := range d {
		if e.Pooled {
			return e.Points
		}
	}
	return 1
}

// Colour reports whether any extractor wants colour.
func (d Descriptor) Colour() bool {
	return slices.ContainsFunc(d, func(e Extractor) bool { return e.Pixels == plugins.BGR })
}

func (d Descriptor) store(a arrays) {
	for _, e := range d {
		if e.Probe != nil {
			a["probe"] = append(a["probe"], e.Probe...)
		}
	}
}

func (d Descriptor) restore(a arrays, _ *Model) {
	if all := a["probe"]; len(all) == len(d)*ProbeLen {
		for i := range d {
			d[i].Probe = nthPart(all, i, ProbeLen)
		}
	}
}

func (d Descriptor) validate(*Model) error { return cmp.Or(d.Validate(), d.validateNetwork()) }
