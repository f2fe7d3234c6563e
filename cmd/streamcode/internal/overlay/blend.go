package overlay

import (
	"encoding/binary"
	"image"
	"image/color"

	"streamcode/plugins"
)

// opaque is the opacity at which a tint hides the picture.
const opaque = 256

// tint blends c over a box of a BGR image, eight bytes at a time: the even and
// the odd bytes of a word are each spread over four 16-bit lanes.
func tint(dst *plugins.Image, box image.Rectangle, c color.RGBA, opacity uint32) {
	box = box.Intersect(image.Rect(0, 0, dst.Width, dst.Height))
	alpha, keep := uint64(opacity), uint64(opaque-opacity)
	b, g, r := uint64(c.B)*alpha, uint64(c.G)*alpha, uint64(c.R)*alpha
	fromB, fromG, fromR := b|r<<16|g<<32|b<<48, g|b<<16|r<<32|g<<48, r|g<<16|b<<32|r<<48
	stride := dst.Stride()
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := dst.Pix[y*stride+3*box.Min.X : y*stride+3*box.Max.X]
		for ; len(row) >= 24; row = row[24:] {
			blendWord((*[8]byte)(row), keep, fromB, fromG)
			blendWord((*[8]byte)(row[8:]), keep, fromR, fromB)
			blendWord((*[8]byte)(row[16:]), keep, fromG, fromR)
		}
		for ; len(row) >= 3; row = row[3:] {
			row[0] = uint8((uint64(row[0])*keep + b) >> 8)
			row[1] = uint8((uint64(row[1])*keep + g) >> 8)
			row[2] = uint8((uint64(row[2])*keep + r) >> 8)
		}
	}
}

func blendWord(word *[8]byte, keep, even, odd uint64) {
	const lanes = 0x00ff00ff00ff00ff
	v := binary.LittleEndian.Uint64(word[:])
	binary.LittleEndian.PutUint64(word[:], (v&lanes*keep+even)>>8&lanes|(v>>8&lanes*keep+odd)&^lanes)
}

// paste blends src over a BGR image, with its top left corner at the origin
// plus offset.
func paste(dst *plugins.Image, src *image.RGBA, offset image.Point) {
	box := src.Rect.Add(offset).Intersect(image.Rect(0, 0, dst.Width, dst.Height))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		from, to := src.Pix[src.PixOffset(box.Min.X-offset.X, y-offset.Y):], dst.Pix[y*dst.Stride()+3*box.Min.X:]
		for x := range box.Dx() {
			s, d := from[4*x:4*x+4], to[3*x:3*x+3]
			keep := uint32(255 - s[3])
			d[0] = s[2] + uint8(uint32(d[0])*keep>>8)
			d[1] = s[1] + uint8(uint32(d[1])*keep>>8)
			d[2] = s[0] + uint8(uint32(d[2])*keep>>8)
		}
	}
}
