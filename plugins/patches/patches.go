// Package patches describes a block by its small square patches, each a vector
// of pixels, row by row. They are coded one by one, and the codes are pooled.
//
// Its settings are:
//
//	size       a patch's side: 4 or 8.
//	stride     the step from one patch to the next, or "half" of the size.
//	colour     true keeps each pixel's blue, green and red.
//	normalise  true takes off each patch's mean and divides it by its contrast,
//	           as Coates and Ng do. Otherwise pixels run from 0 to 1.
package patches

import (
	"fmt"
	"math"
	"strconv"

	"streamcode/plugins"
)

// Name is the extractor's name.
const Name = "patches"

var defaults = plugins.Settings{"size": "4", "stride": "half", "colour": "false", "normalise": "true"}

// noise is added to a patch's variance, so that flat patches stay flat.
const noise = 10

type extractor struct {
	spec         plugins.Spec
	side, stride int
	normalise    bool
}

// New is the extractor's [plugins.Factory].
func New(settings plugins.Settings) (plugins.Extractor, error) {
	settings, err := settings.WithDefaults(defaults)
	if err != nil {
		return nil, err
	}
	e := new(extractor)
	e.side, _ = strconv.Atoi(settings["size"])
	if e.side != 4 && e.side != 8 {
		return nil, fmt.Errorf("size is 4 or 8, not %q", settings["size"])
	}
	e.stride, _ = strconv.Atoi(settings["stride"])
	if settings["stride"] == "half" {
		e.stride = e.side / 2
	}
	if e.stride < 1 || e.stride > plugins.BlockSize {
		return nil, fmt.Errorf("stride is half or 1 to %d, not %q", plugins.BlockSize, settings["stride"])
	}
	if e.normalise, err = strconv.ParseBool(settings["normalise"]); err != nil {
		return nil, fmt.Errorf("normalise is true or false, not %q", settings["normalise"])
	}
	colour, err := strconv.ParseBool(settings["colour"])
	if err != nil {
		return nil, fmt.Errorf("colour is true or false, not %q", settings["colour"])
	}
	pixels, across := plugins.Grey, (plugins.BlockSize-e.side)/e.stride+1
	if colour {
		pixels = plugins.BGR
	}
	e.spec = plugins.Spec{
		Name: Name, Version: "1", Settings: settings, Pixels: pixels,
		Manifold: plugins.Euclidean, Size: e.side * e.side * pixels.Channels(), Points: across * across, Pooled: true,
	}
	return e, e.spec.Validate()
}

func (e *extractor) Spec() plugins.Spec { return e.spec }

func (e *extractor) Extract(dst []float32, img *plugins.Image) error {
	channels, stride := img.Format.Channels(), img.Stride()
	for block := range img.Grid().Len() {
		pixels := img.Block(block)
		for y := 0; y+e.side <= plugins.BlockSize; y += e.stride {
			for x := 0; x+e.side <= plugins.BlockSize; x += e.stride {
				e.patch(dst[:e.spec.Size], pixels[y*stride+x*channels:], stride)
				dst = dst[e.spec.Size:]
			}
		}
	}
	return nil
}

// patch sets dst to the patch whose rows start stride apart in pixels.
func (e *extractor) patch(dst []float32, pixels []uint8, stride int) {
	n, width := len(dst), len(dst)/e.side
	var sum, squares int
	for y := range e.side {
		row := dst[y*width:][:width]
		for x, v := range pixels[y*stride:][:width] {
			row[x] = float32(v)
			sum += int(v)
			squares += int(v) * int(v)
		}
	}
	mean, scale := float32(0), float32(1.0/255)
	if e.normalise {
		variance := float64(n*squares-sum*sum) / float64(n*n)
		mean, scale = float32(sum)/float32(n), float32(1/math.Sqrt(variance+noise))
	}
	for i, v := range dst {
		dst[i] = (v - mean) * scale
	}
}
