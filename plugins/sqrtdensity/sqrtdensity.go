// Package sqrtdensity describes a block by the square root of a histogram,
// which is a point on a sphere.
//
// Its one setting, histograms, lists what is counted. The histograms are joined
// with equal weight.
//
//	patterns@S    59 bins: the uniform local binary patterns
//	ternary@S     the numbers of clearly brighter and of clearly darker neighbours,
//	              if they lie together; it ignores rotation and weak noise
//	gradients@S   25 bins: 8 orientations by 3 strengths, and flat
//	brightness    6 bins
//	colour        25 bins of hue and saturation
//
// S is the factor, 1, 2 or 4, by which the block is reduced first.
package sqrtdensity

import (
	"fmt"
	"strings"
	"sync"

	"streamcode/internal/simd"
	"streamcode/plugins"
	"streamcode/plugins/internal/pyramid"
)

// Name is the extractor's name.
const Name = "sqrtdensity"

var defaults = plugins.Settings{"histograms": "ternary@1,ternary@2,patterns@1,gradients@1,brightness"}

// A histogram counts something about a block.
type histogram struct {
	bins    int
	total   float32                            // of the counts
	counter func(b *block) func(dst []float32) // of whatever is loaded into b
}

type extractor struct {
	spec       plugins.Spec
	histograms []histogram
	workers    sync.Pool
}

// A worker holds a block, and a counter of it for each histogram.
type worker struct {
	block    *block
	counters []func(dst []float32)
}

// New is the extractor's [plugins.Factory].
func New(settings plugins.Settings) (plugins.Extractor, error) {
	settings, err := settings.WithDefaults(defaults)
	if err != nil {
		return nil, err
	}
	e := &extractor{spec: plugins.Spec{
		Name: Name, Version: "1", Settings: settings, Pixels: plugins.Grey, Manifold: plugins.Sphere, Points: 1,
	}}
	for item := range strings.SplitSeq(settings["histograms"], ",") {
		h, err := parseHistogram(item)
		if err != nil {
			return nil, err
		}
		if item == "colour" {
			e.spec.Pixels = plugins.BGR
		}
		e.histograms = append(e.histograms, h)
		e.spec.Size += h.bins
	}
	e.workers.New = func() any {
		w := &worker{block: new(block)}
		for _, h := range e.histograms {
			w.counters = append(w.counters, h.counter(w.block))
		}
		return w
	}
	return e, e.spec.Validate()
}

func parseHistogram(item string) (histogram, error) {
	switch item {
	case "brightness":
		return histogram{brightnessBins, cells, func(b *block) func([]float32) { return b.countBrightness }}, nil
	case "colour":
		return histogram{colourSide * colourSide, cells, func(b *block) func([]float32) { return b.countColours }}, nil
	}
	name, scale, _ := strings.Cut(item, "@")
	kind, ok := patternKinds[name]
	if !ok {
		return histogram{}, fmt.Errorf("%q is none of patterns@S, ternary@S, gradients@S, brightness and colour", item)
	}
	level, err := pyramid.ParseScale(scale)
	return kind().at(level), err
}

func (e *extractor) Spec() plugins.Spec { return e.spec }

// Blockwise tells the pipeline that it may hand a frame over in parts.
func (*extractor) Blockwise() {}

func (e *extractor) Extract(dst []float32, img *plugins.Image) error {
	w := e.workers.Get().(*worker)
	defer e.workers.Put(w)
	for i := range img.Grid().Len() {
		w.block.load(img, i)
		for k, h := range e.histograms {
			w.counters[k](dst[:h.bins])
			root(dst[:h.bins], h.total, 1/float32(len(e.histograms)))
			dst = dst[h.bins:]
		}
	}
	return nil
}

// root turns counts with a given total into the square roots of shares that sum to mass.
func root(counts []float32, total, mass float32) {
	const anscombe = 0.375 // steadies the roots of small counts
	simd.Roots(counts, anscombe, mass/(total+anscombe*float32(len(counts))))
}
