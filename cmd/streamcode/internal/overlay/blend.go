package overlay

import (
	"image"
	"image/color"

	"streamcode/internal/simd"
	"streamcode/plugins"
)

func bounds(img *plugins.Image) image.Rectangle { return image.Rect(0, 0, img.Width, img.Height) }

// tintBox tints a box of a BGR image.
func tintBox(dst *plugins.Image, box image.Rectangle, t simd.Tint) {
	box = box.Intersect(bounds(dst))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := dst.Pix[y*dst.Stride():][3*box.Min.X : 3*box.Max.X]
		t.Apply(row, row)
	}
}

func fill(dst *plugins.Image, box image.Rectangle, c color.RGBA) {
	tintBox(dst, box, simd.NewTint(c, simd.Opaque))
}

// setPixels colours some pixels of a BGR row. For the few of an outline it is quicker than a tint.
func setPixels(row []uint8, start, end int, c color.RGBA) {
	for x := start; x < end; x++ {
		pixel := (*[3]uint8)(row[3*x:])
		pixel[0], pixel[1], pixel[2] = c.B, c.G, c.R
	}
}

// stamp paints c through a stencil, whose top left corner is put at a point.
func stamp(dst *plugins.Image, stencil *image.Alpha, at image.Point, c color.RGBA) {
	box := stencil.Rect.Add(at).Intersect(bounds(dst))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := dst.Pix[y*dst.Stride()+3*box.Min.X:]
		for x, alpha := range stencil.Pix[stencil.PixOffset(box.Min.X-at.X, y-at.Y):][:box.Dx()] {
			if alpha != 0 {
				pixel := row[3*x:][:3]
				simd.NewTint(c, int(alpha)+1).Apply(pixel, pixel)
			}
		}
	}
}

// border traces the inside of a box.
func border(dst *plugins.Image, box image.Rectangle, c color.RGBA, width int) {
	inward := image.Pt(max(box.Dx()-width, 0), max(box.Dy()-width, 0))
	for _, shift := range [...]image.Point{{X: -inward.X}, {X: inward.X}, {Y: -inward.Y}, {Y: inward.Y}} {
		fill(dst, box.Intersect(box.Add(shift)), c)
	}
}
