package media

import (
	"bytes"
	"image"
	"math"
	"slices"

	"gocv.io/x/gocv"
)

// undeclaredNoData is the highest of the values, such as -999 and -9999, that
// stand for no data in floating-point files which do not say so.
const undeclaredNoData = -999

// markNoData finds the pixels that hold no data, and keeps them in p.hasData.
// It fills them with the texture beside them, so that they draw no edge across
// a block, and have no say in what white is.
func (p *picture) markNoData(r *raster) {
	if r.err != nil {
		return
	}
	noData := math.NaN()
	if p.NoData != nil {
		noData = *p.NoData
	}
	switch channels := r.Channels(); r.depth() {
	case gocv.MatTypeCV32F:
		samples, _ := r.DataPtrFloat32()
		p.hasData = fillNoData(samples, r.size(), channels, float64(float32(noData)))
	case gocv.MatTypeCV64F:
		samples, _ := r.DataPtrFloat64()
		p.hasData = fillNoData(samples, r.size(), channels, noData)
	case gocv.MatTypeCV16U:
		if samples, _ := r.DataPtrUint16(); p.NoData != nil {
			p.hasData = fillNoData(samples, r.size(), channels, noData)
		}
	case gocv.MatTypeCV8U:
		if samples, _ := r.DataPtrUint8(); p.NoData != nil {
			p.hasData = fillNoData(samples, r.size(), channels, noData)
		}
	}
}

type sample interface {
	uint8 | uint16 | float32 | float64
}

// fillNoData returns 255 for each pixel with data and 0 for the others, or nil if all have data.
func fillNoData[T sample](samples []T, size image.Point, channels int, noData float64) []uint8 {
	hasData, colours := make([]uint8, size.X*size.Y), channels-(channels+1)%2 // all but alpha
	for i := range len(samples) / channels {
		if holdsData(samples[i*channels:][:colours], noData) {
			hasData[i] = math.MaxUint8
		}
	}
	if bytes.IndexByte(hasData, 0) < 0 {
		return nil
	}
	rowHasData, stride := make([]uint8, size.Y), size.X*channels
	for y := range size.Y {
		row := hasData[y*size.X:][:size.X]
		rowHasData[y] = slices.Max(row)
		mirrorIntoGaps(samples[y*stride:][:stride], row)
	}
	mirrorIntoGaps(samples, rowHasData)
	return hasData
}

// holdsData is false if a band is no number, or if every band is noData.
func holdsData[T sample](pixel []T, noData float64) bool {
	holds := false
	for _, band := range pixel {
		v := float64(band)
		if math.IsNaN(v) || math.IsInf(v, 0) || v <= undeclaredNoData {
			return false
		}
		holds = holds || v != noData
	}
	return holds
}

// mirrorIntoGaps takes samples as one item for each entry of present, and fills
// each run of absent items with the mirror image of those beside it.
func mirrorIntoGaps[T sample](samples []T, present []uint8) {
	n := len(samples) / len(present)
	item := func(i int) []T { return samples[i*n:][:n] }
	first := slices.IndexFunc(present, func(p uint8) bool { return p != 0 })
	if first < 0 {
		clear(samples)
		return
	}
	last := first
	for i := first; i < len(present); i++ {
		if present[i] != 0 {
			last = i
		} else {
			copy(item(i), item(max(2*last-i, first)))
		}
	}
	for i := range first {
		copy(item(i), item(min(2*first-i, len(present)-1)))
	}
}
