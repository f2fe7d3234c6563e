package simd

import (
	"image/color"
	"math"
)

// A Tint lays a colour over BGR pixels.
type Tint struct {
	keep   int16  // the share of a pixel that remains, in units of 2⁻¹⁵
	colour uint32 // the bytes that are then added, lowest first: blue, green and red
}

// Opaque is the opacity at which a Tint hides the pixels.
const Opaque = 256

// NewTint returns the tint of a colour, with an opacity from 0 to Opaque.
func NewTint(c color.RGBA, opacity int) Tint {
	share := func(level uint8) uint32 { return uint32(int(level)*opacity+Opaque/2) / Opaque }
	return Tint{keep: int16(min((Opaque-opacity)<<7, math.MaxInt16)), colour: share(c.B) | share(c.G)<<8 | share(c.R)<<16}
}

// This kernel takes at least a vector of 32 bytes.
var tint = tintGo

// Apply sets dst to the tinted src, which holds whole pixels. They may be the same pixels.
func (t Tint) Apply(dst, src []uint8) {
	if len(src) < 32 {
		tintGo(dst, src, t.keep, t.colour)
		return
	}
	tint(dst[:len(src)], src, t.keep, t.colour)
}

func tintGo(dst, src []uint8, keep int16, colour uint32) {
	mix := func(level, added uint8) uint8 {
		kept := (int(level)*int(keep) + 1<<14) >> 15
		return uint8(min(kept+int(added), math.MaxUint8))
	}
	for i := 0; i < len(src); i += 3 {
		to, from := (*[3]uint8)(dst[i:]), (*[3]uint8)(src[i:])
		to[0], to[1], to[2] = mix(from[0], uint8(colour)), mix(from[1], uint8(colour>>8)), mix(from[2], uint8(colour>>16))
	}
}
