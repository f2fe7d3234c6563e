// Package plot draws text, confusion matrices and galleries on Go images, for
// overlays and for the eval and model commands.
package plot

import (
	"image"
	"image/color"
	"image/draw"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

var typeface = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(gomedium.TTF)) })

// must is for calls that fail only if the embedded font is damaged.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A Pen writes text of one size. It is not safe for concurrent use.
type Pen struct {
	Size int // in pixels
	face font.Face
}

// NewPen returns a Pen for text of the given size in pixels.
func NewPen(size int) *Pen {
	return &Pen{size, must(opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(size), DPI: 72}))}
}

// Width returns the width of s in pixels.
func (p *Pen) Width(s string) int { return font.MeasureString(p.face, s).Ceil() }

// Fit shortens s in the middle until it is no wider than width.
func (p *Pen) Fit(s string, width int) string {
	runes := []rune(s)
	for n := min(len(runes)-1, width); n >= 0 && p.Width(s) > width; n-- {
		s = string(runes[:n-n/2]) + "…" + string(runes[len(runes)-n/2:])
	}
	return s
}

// Draw writes s rightwards from x, centred vertically on y.
func (p *Pen) Draw(dst draw.Image, x, y int, c color.Color, s string) {
	d := font.Drawer{Dst: dst, Src: image.NewUniform(c), Face: p.face, Dot: fixed.P(x, y+(p.Size*3+4)/8)}
	d.DrawString(s)
}

// Fill paints a rectangle.
func Fill(dst draw.Image, r image.Rectangle, c color.Color) {
	draw.Draw(dst, r, image.NewUniform(c), image.Point{}, draw.Src)
}
