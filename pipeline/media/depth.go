package media

import (
	"errors"
	"math"
	"slices"

	"gocv.io/x/gocv"
)

// white returns the sample value of white. It follows from the depth, and never
// from the brightest pixel, so contrast is not stretched. bits is Options.Bits.
func (p *picture) white(r *raster, bits int) float32 {
	switch depth := r.depth(); {
	case r.err != nil, depth == gocv.MatTypeCV8U && p.White == 0:
		return math.MaxUint8
	case p.White != 0:
		return float32(p.White)
	case depth == gocv.MatTypeCV16U:
		switch {
		case p.Bits != 0:
			bits = p.Bits
		case bits > 0:
		case p.toSRGB(true) != nil, widenedFromBytes(r): // an editor has saved it, and it may just be dark
			bits = 16
		default:
			bits = 12
		}
		// Dividing white by 16 rounds to 4096, so one level too many is allowed.
		if _, highest := r.extremes(); bits > 16 || highest > float32(int(1)<<bits) {
			bits = 16 // the samples were scaled up to fill the word
		}
		return float32(int(1)<<bits - 1)
	case depth == gocv.MatTypeCV32F, depth == gocv.MatTypeCV64F:
		if lowest, highest := r.extremes(); lowest > -0.5 && highest < 2 { // filters overshoot
			return 1
		}
	}
	r.err = errors.New("signed or 32-bit samples, and floating-point ones beyond 0 to 1, have no known white: export it with 8 or 16 bits")
	return 1
}

// toEightBits maps black to 0 and white to 255.
func (r *raster) toEightBits(white float32) {
	if r.depth() != gocv.MatTypeCV8U || white != math.MaxUint8 {
		r.scale(math.MaxUint8 / white)
	}
}

func (r *raster) extremes() (lowest, highest float32) {
	samples := r.Reshape(1, 0)
	defer samples.Close()
	lowest, highest, _, _ = gocv.MinMaxLoc(samples)
	return lowest, highest
}

// widenedFromBytes reports whether each 16-bit sample is one byte twice over.
func widenedFromBytes(r *raster) bool {
	samples, _ := r.DataPtrUint16()
	return !slices.ContainsFunc(samples, func(s uint16) bool { return s>>8 != s&0xff })
}
