package simd

import (
	"image/color"
	"math"
)

// A Tint lays a colour over BGR pixels.
type Tint struct {
	keep int16 // the share of a pixel that remains, in units of 2⁻¹⁵
	// colours holds the bytes that are then added, lowest first: blue, green, red, blue and green.
	colours uint64
}

// Opaque is the opacity at which a Tint hides the pixels.
const Opaque = 256

// NewTint returns the tint of a colour, with an opacity from 0 to Opaque.
func NewTint(c color.RGBA, opacity int) Tint {
	share := func(level uint8) uint64 { return uint64(int(level)*opacity+Opaque/2) / Opaque }
	pixel := share(c.B) | share(c.G)<<8 | share(c.R)<<16
	return Tint{keep: int16(min((Opaque-opacity)<<7, math.MaxInt16)), colours: pixel | pixel<<24}
}

// This kernel takes whole vectors of 32 bytes; the twin finishes the rest.
var tint = tintGo

// Apply sets dst to the tinted src, which may be the same pixels.
func (t Tint) Apply(dst, src []uint8) {
	dst = dst[:len(src)]
	whole := len(src) &^ 31
	if whole > 0 {
		tint(dst, src[:whole], t.keep, uint32(t.colours))
	}
	nextChannel := whole % 3
	tintGo(dst[whole:], src[whole:], t.keep, uint32(t.colours>>(8*nextChannel)))
}

// tintGo adds the low three bytes of colour in turn.
func tintGo(dst, src []uint8, keep int16, colour uint32) {
	dst = dst[:len(src)]
	first, second, third := uint8(colour), uint8(colour>>8), uint8(colour>>16)
	for i, level := range src {
		kept := (int(level)*int(keep) + 1<<14) >> 15
		dst[i] = uint8(min(kept+int(first), math.MaxUint8))
		first, second, third = second, third, first
	}
}
