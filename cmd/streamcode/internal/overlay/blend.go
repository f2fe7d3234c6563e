package overlay

import (
	"encoding/binary"
	"image"
	"image/color"

	"streamcode/plugins"
)

// opaque is the opacity at which a tint hides the picture.
const opaque = 256

// A tint blends a colour over BGR pixels, eight bytes at a time: the even and the
// odd bytes of a word are each spread over four 16-bit lanes.
type tint struct {
	keep                uint64
	fromB, fromG, fromR uint64 // what is added to every second byte, from that channel on
}

func newTint(c color.RGBA, opacity int) tint {
	alpha := uint64(opacity)
	b, g, r := uint64(c.B)*alpha, uint64(c.G)*alpha, uint64(c.R)*alpha
	return tint{opaque - alpha, b | r<<16 | g<<32 | b<<48, g | b<<16 | r<<32 | g<<48, r | g<<16 | b<<32 | r<<48}
}

// blend sets dst to the tinted src, which may be the same pixels.
func (t *tint) blend(dst, src []uint8) {
	keep, fromB, fromG, fromR := t.keep, t.fromB, t.fromG, t.fromR
	i := 0
	for ; i+24 <= len(src); i += 24 {
		to, from := (*[24]uint8)(dst[i:]), (*[24]uint8)(src[i:])
		le.PutUint64(to[0:], blendWord(le.Uint64(from[0:]), keep, fromB, fromG))
		le.PutUint64(to[8:], blendWord(le.Uint64(from[8:]), keep, fromR, fromB))
		le.PutUint64(to[16:], blendWord(le.Uint64(from[16:]), keep, fromG, fromR))
	}
	for ; i+3 <= len(src); i += 3 {
		to, from := (*[3]uint8)(dst[i:]), (*[3]uint8)(src[i:])
		pixel := blendWord(uint64(from[0])|uint64(from[1])<<8|uint64(from[2])<<16, keep, fromB, fromG)
		to[0], to[1], to[2] = uint8(pixel), uint8(pixel>>8), uint8(pixel>>16)
	}
}

var le = binary.LittleEndian

func blendWord(v, keep, even, odd uint64) uint64 {
	const lanes = 0x00ff00ff00ff00ff
	return (v&lanes*keep+even)>>8&lanes | (v>>8&lanes*keep+odd)&^lanes
}

// over tints a box of a BGR image.
func (t tint) over(dst *plugins.Image, box image.Rectangle) {
	box = box.Intersect(image.Rect(0, 0, dst.Width, dst.Height))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := dst.Pix[y*dst.Stride():][3*box.Min.X : 3*box.Max.X]
		t.blend(row, row)
	}
}

func fill(dst *plugins.Image, box image.Rectangle, c color.RGBA) { newTint(c, opaque).over(dst, box) }

// stamp paints c through a stencil, whose top left corner is put at a point.
func stamp(dst *plugins.Image, stencil *image.Alpha, at image.Point, c color.RGBA) {
	box := stencil.Rect.Add(at).Intersect(image.Rect(0, 0, dst.Width, dst.Height))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := dst.Pix[y*dst.Stride()+3*box.Min.X:]
		for x, alpha := range stencil.Pix[stencil.PixOffset(box.Min.X-at.X, y-at.Y):][:box.Dx()] {
			if alpha != 0 {
				t := newTint(c, int(alpha)+1)
				t.blend(row[3*x:], row[3*x:3*x+3])
			}
		}
	}
}
