// Package overlay draws results over the frames that they describe.
package overlay

import (
	"image/color"
	"slices"

	"streamcode/internal/palette"
	"streamcode/internal/simd"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// Style says what the colours show.
type Style int

// The styles.
const (
	Auto    Style = iota // Novelty for a model of one class, and otherwise Labels
	Labels               // a colour a class, with unknown dimmed
	Novelty              // a heat map
)

// A Painter draws overlays. The zero value is ready for one goroutine's use.
type Painter struct {
	Style Style

	classes []string
	inks    []ink // by label, from Empty up
	rows    [][]pipeline.Span
	canvas  plugins.Image
	legend  legend
}

// An ink is how the pixels with one label are drawn.
type ink struct {
	colour color.RGBA // of the outline, and in the legend
	tint   simd.Tint
}

// classOpacity leaves the texture in view.
const classOpacity = 88

// The tints of what is Empty, and of what is Unknown.
var hidden, dimmed = simd.NewTint(dark, simd.Opaque), simd.NewTint(dark, 165)

// Size returns that of the overlay of img: the legend is a strip below the picture,
// whose height depends on the classes but not on the frame.
func (p *Painter) Size(img *plugins.Image, r *pipeline.Result) plugins.Grid {
	p.legend.measure(img.Grid(), r.Classes, p.showsNovelty(r))
	return plugins.Grid{Width: img.Width, Height: img.Height + p.legend.height}
}

// Draw returns a BGR copy of img with r drawn on it, valid until the next call.
// If r has no mask, it is given that of its blocks.
func (p *Painter) Draw(img *plugins.Image, r *pipeline.Result) *plugins.Image {
	p.drawOn(&p.canvas, img, r)
	return &p.canvas
}

func (p *Painter) drawOn(dst, img *plugins.Image, r *pipeline.Result) {
	size := p.Size(img, r)
	dst.Reset(plugins.BGR, size.Width, size.Height)
	picture, strip := rowsOf(dst, 0, img.Height), rowsOf(dst, img.Height, size.Height)
	img = img.In(plugins.BGR, picture)
	p.mixInks(r.Classes)

	line := 1 + min(img.Width, img.Height)/720
	boxMargin := 0
	switch {
	case !p.showsNovelty(r):
		p.drawMask(picture, img, r, line)
	case r.Scores.Empty():
		copy(picture.Pix, img.Pix)
		drawNovelty(picture, r)
	default:
		copy(picture.Pix, img.Pix)
		drawScores(picture, r)
		p.drawOutlines(picture, r, line)
		boxMargin = 8 * line
	}
	for _, region := range r.Regions {
		box := region.Box.Inset(-boxMargin).Intersect(bounds(img))
		border(picture, box, light, line+2)
		border(picture, box, alarm, line+1)
	}
	p.legend.draw(strip, r, p.colour)
}

func (p *Painter) showsNovelty(r *pipeline.Result) bool {
	return p.Style == Novelty || p.Style == Auto && models.IsDetector(r.Classes)
}

// rowsOf returns an image that shares some rows of img.
func rowsOf(img *plugins.Image, from, to int) *plugins.Image {
	return &plugins.Image{Format: img.Format, Width: img.Width, Height: to - from, Pix: img.Pix[from*img.Stride() : to*img.Stride()]}
}

func (p *Painter) mixInks(classes []string) {
	if p.inks != nil && slices.Equal(p.classes, classes) {
		return
	}
	p.classes = classes
	p.inks = []ink{{palette.None, hidden}, {palette.None, dimmed}}
	for _, c := range palette.Of(classes) {
		p.inks = append(p.inks, ink{c, simd.NewTint(c, classOpacity)})
	}
}

func (p *Painter) ink(l pipeline.Label) *ink          { return &p.inks[l-pipeline.Empty] }
func (p *Painter) colour(l pipeline.Label) color.RGBA { return p.ink(l).colour }
