package covariance

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"streamcode/internal/simd"
)

// A channel is one of the planes of a block. Blue stands for grey in a grey image.
type channel int

const (
	blue channel = iota
	green
	red
	grey = blue
)

// A tap is a pixel relative to the one whose feature is computed.
type tap struct {
	channel channel
	offset  image.Point
}

// A feature is a stencil of three taps, or of two other features.
type feature struct {
	taps     [3]tap
	terms    []feature
	stencil  simd.Stencil
	constant bool // it is 1, and no brightness
	centred  bool // the block's mean is taken off
}

func along(dx, dy int, second, third int16) feature {
	return feature{
		taps:    [3]tap{{grey, image.Pt(dx, dy)}, {grey, image.Pt(-dx, -dy)}},
		stencil: simd.Stencil{Second: second, Third: third},
	}
}

func slope(dx, dy int) feature { return along(dx, dy, -1, 0) }
func curve(dx, dy int) feature { return along(dx, dy, 1, -2) }

func absolute(f feature) feature {
	f.stencil.Absolute = true
	return f
}

func combined(a feature, sign int16, b feature) feature {
	return feature{terms: []feature{a, b}, stencil: simd.Stencil{Second: sign}}
}

// u and v are the two diagonals.
var greyFeatures = map[string]feature{
	"1": {stencil: simd.Stencil{Second: -1, Offset: 1}, constant: true},
	"I": {}, "C": {centred: true},
	"Ix": slope(1, 0), "Iy": slope(0, 1), "Iu": slope(1, 1), "Iv": slope(-1, 1),
	"Ixx": curve(1, 0), "Iyy": curve(0, 1), "Iuu": curve(1, 1), "Ivv": curve(-1, 1),
	"Ixy":    combined(curve(1, 1), -1, curve(-1, 1)),
	"edge":   combined(absolute(slope(1, 0)), 1, absolute(slope(0, 1))),
	"spot":   combined(curve(1, 0), 1, curve(0, 1)),
	"saddle": combined(curve(1, 0), -1, curve(0, 1)),
}

var colourFeatures = map[string]feature{
	"1":  greyFeatures["1"],
	"G":  {taps: [3]tap{{channel: green}}},
	"GC": {taps: [3]tap{{channel: green}}, centred: true},
	"RG": {taps: [3]tap{{channel: red}, {channel: green}}, stencil: simd.Stencil{Second: -1}},
	"BG": {taps: [3]tap{{channel: blue}, {channel: green}}, stencil: simd.Stencil{Second: -1}},
}

// parseFeatures reads a list of features that are all grey or all colour.
// A name between bars stands for the absolute value.
func parseFeatures(list string) (features []feature, colour bool, err error) {
	known := greyFeatures
	colour = strings.Contains(list, "G")
	if colour {
		known = colourFeatures
	}
	for name := range strings.SplitSeq(list, ",") {
		f, ok := known[strings.Trim(name, "|")]
		if !ok {
			return nil, false, fmt.Errorf("%q is no feature; choose from %v or from %v",
				name, slices.Sorted(maps.Keys(greyFeatures)), slices.Sorted(maps.Keys(colourFeatures)))
		}
		if strings.HasPrefix(name, "|") {
			f = absolute(f)
		}
		features = append(features, f)
	}
	return features, colour, nil
}
