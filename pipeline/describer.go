package pipeline

import (
	"fmt"
	"maps"
	"sync"

	"streamcode/internal/scratch"
	"streamcode/models"
	"streamcode/plugins"
)

// A Describer runs a model's extractors and joins their points.
// It is safe for concurrent use.
type Describer struct {
	extractors []plugins.Extractor
	descriptor models.Descriptor
	buffers    sync.Pool
}

type describerBuffers struct {
	converted plugins.Image
	points    []float32
}

// NewDescriber joins extractors.
func NewDescriber(extractors ...plugins.Extractor) (*Describer, error) {
	specs := make([]plugins.Spec, len(extractors))
	for i, e := range extractors {
		specs[i] = e.Spec()
	}
	d := &Describer{extractors: extractors, descriptor: models.NewDescriptor(specs...)}
	d.buffers.New = func() any { return new(describerBuffers) }
	err := d.descriptor.Validate()
	for i := 0; i < len(extractors) && err == nil; i++ {
		d.descriptor[i].Probe, err = probe(extractors[i])
	}
	return d, err
}

// FindDescriber finds the extractors that a model was trained with.
func FindDescriber(wanted models.Descriptor, find plugins.Finder) (*Describer, error) {
	const remedy = "use the one that the model was trained with, or train again"
	extractors := make([]plugins.Extractor, len(wanted))
	for i, want := range wanted {
		e, err := find(want.Name, want.Settings)
		if err != nil {
			return nil, fmt.Errorf("the model needs version %s of the extractor %q: %w", want.Version, want.Name, err)
		}
		if difference := specDifference(e.Spec(), want.Spec); difference != "" {
			return nil, fmt.Errorf("the extractor %q %s: %s", want.Name, difference, remedy)
		}
		extractors[i] = e
	}
	d, err := NewDescriber(extractors...)
	if err != nil {
		return nil, err
	}
	for i, want := range wanted {
		if want.Probe != nil && !sameAnswer(d.descriptor[i].Probe, want.Probe) {
			return nil, fmt.Errorf("the extractor %q still has version %s, but its output has changed: %s", want.Name, want.Version, remedy)
		}
	}
	return d, nil
}

func specDifference(got, want plugins.Spec) string {
	output := func(s plugins.Spec) string {
		return fmt.Sprintf("%d %s points of size %d from %s pixels (pooled: %t)", s.Points, s.Manifold, s.Size, s.Pixels, s.Pooled)
	}
	switch {
	case got.Version != want.Version:
		return fmt.Sprintf("has version %s, and the model needs %s", got.Version, want.Version)
	case output(got) != output(want):
		return fmt.Sprintf("gives %s, and the model needs %s", output(got), output(want))
	case !maps.Equal(got.Settings, want.Settings):
		return fmt.Sprintf("has the settings %q, and the model needs %q", got.Settings, want.Settings)
	}
	return ""
}

// Descriptor returns what the joined points are, with every scale 1.
func (d *Describer) Descriptor() models.Descriptor { return d.descriptor }

// Describe returns the joined points of img's blocks, in the memory of dst if that is large enough.
func (d *Describer) Describe(dst []float32, img *plugins.Image) ([]float32, error) {
	if err := img.CheckSize(); err != nil {
		return dst, err
	}
	buffers := d.buffers.Get().(*describerBuffers)
	defer d.buffers.Put(buffers)

	blocks, samples, size := img.Grid().Len(), d.descriptor.Samples(), 0
	for _, e := range d.descriptor {
		size += len(e.Scales) * e.PointLen()
	}
	dst = scratch.Resize(dst, blocks*samples*size)
	images, offset := map[plugins.PixelFormat]*plugins.Image{}, 0
	for i, e := range d.descriptor {
		if images[e.Pixels] == nil {
			images[e.Pixels] = img.In(e.Pixels, &buffers.converted)
		}
		if len(d.extractors) == 1 {
			return dst, d.extractors[0].Extract(dst, images[e.Pixels])
		}
		buffers.points = scratch.Resize(buffers.points, blocks*e.BlockLen())
		if err := d.extractors[i].Extract(buffers.points, images[e.Pixels]); err != nil {
			return dst, err
		}
		length, repeats := len(e.Scales)*e.PointLen(), samples
		if e.Pooled {
			repeats = 1
		}
		for p := range blocks * samples {
			copy(dst[p*size+offset:][:length], buffers.points[p/repeats*length:])
		}
		offset += length
	}
	return dst, nil
}
