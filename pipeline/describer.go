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
	pointLen   int  // of a joined point
	blockwise  bool // all extractors are
	buffers    sync.Pool
}

// A blockwise extractor describes a block alike wherever it lies, and is cheap to call.
type blockwise interface{ Blockwise() }

type describerBuffers struct {
	band, converted plugins.Image
	points          []float32
}

// NewDescriber joins extractors.
func NewDescriber(extractors ...plugins.Extractor) (*Describer, error) {
	specs := make([]plugins.Spec, len(extractors))
	for i, e := range extractors {
		specs[i] = e.Spec()
	}
	d := &Describer{extractors: extractors, descriptor: models.NewDescriptor(specs...), blockwise: true}
	d.buffers.New = func() any { return new(describerBuffers) }
	err := d.descriptor.Validate()
	if err != nil {
		return nil, err
	}
	d.pointLen, _ = d.descriptor.Manifold().Dims()
	for i, e := range extractors {
		if _, ok := e.(blockwise); !ok {
			d.blockwise = false
		}
		if runner, ok := e.(plugins.NetworkRunner); ok {
			d.descriptor[i].Network = runner.Network()
		}
		if d.descriptor[i].Probe, err = probe(e); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// FindDescriber finds the extractors that a model was trained with.
func FindDescriber(wanted models.Descriptor, find plugins.Finder) (*Describer, error) {
	const remedy = "use the one that the model was trained with, or train again"
	extractors := make([]plugins.Extractor, len(wanted))
	for i, want := range wanted {
		e, err := find.WithNetwork(want.Name, want.Settings, want.Network)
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
	grid := img.Grid()
	dst = scratch.Resize(dst, grid.Len()*d.descriptor.Samples()*d.pointLen)
	if !d.blockwise {
		return dst, d.describe(dst, img, buffers)
	}
	// One row of blocks stays in the cache while all extractors work on it.
	rowLen, band := len(dst)/grid.Rows(), &buffers.band
	for row := range grid.Rows() {
		top := grid.Bounds(row * grid.Cols()).Min.Y
		*band = plugins.Image{Format: img.Format, Width: img.Width, Height: plugins.BlockSize}
		band.Pix = img.Pix[top*img.Stride():][:plugins.BlockSize*img.Stride()]
		if err := d.describe(dst[row*rowLen:][:rowLen], band, buffers); err != nil {
			return dst, err
		}
	}
	band.Pix = nil // so that the pool holds no frame
	return dst, nil
}

// describe fills dst with the joined points of img's blocks.
func (d *Describer) describe(dst []float32, img *plugins.Image, buffers *describerBuffers) error {
	var converted *plugins.Image // img in the other format, once an extractor has needed that
	blocks, samples, offset := img.Grid().Len(), d.descriptor.Samples(), 0
	for i, e := range d.descriptor {
		pixels := img
		if e.Pixels != img.Format {
			if converted == nil {
				converted = img.In(e.Pixels, &buffers.converted)
			}
			pixels = converted
		}
		if len(d.extractors) == 1 {
			return d.extractors[0].Extract(dst, pixels)
		}
		buffers.points = scratch.Resize(buffers.points, blocks*e.BlockLen())
		if err := d.extractors[i].Extract(buffers.points, pixels); err != nil {
			return err
		}
		length, repeats := len(e.Scales)*e.PointLen(), samples
		if e.Pooled {
			repeats = 1
		}
		for p := range blocks * samples {
			copy(dst[p*d.pointLen+offset:][:length], buffers.points[p/repeats*length:])
		}
		offset += length
	}
	return nil
}
