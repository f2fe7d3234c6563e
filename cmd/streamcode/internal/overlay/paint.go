// Package overlay draws results over the frames that they describe.
package overlay

import (
	"image"
	"image/color"

	"streamcode/pipeline"
	"streamcode/plugins"
)

// Style says what the blocks' colours show.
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

	canvas plugins.Image
	legend legend
}

// Draw returns a BGR copy of img with r drawn on it, valid until the next call.
func (p *Painter) Draw(img *plugins.Image, r *pipeline.Result) *plugins.Image {
	p.drawOn(&p.canvas, img, r)
	return &p.canvas
}

func (p *Painter) drawOn(dst, img *plugins.Image, r *pipeline.Result) {
	if img.In(plugins.BGR, dst) == img {
		dst.Reset(img.Format, img.Width, img.Height)
		copy(dst.Pix, img.Pix)
	}
	heat := p.Style == Novelty || p.Style == Auto && len(r.Classes) == 1
	line := 1 + min(img.Width, img.Height)/480
	for i, b := range r.Blocks {
		switch box := cell(r.Grid, i); {
		case b.Label == pipeline.Empty:
			tint(dst, box, dark, opaque)
		case heat:
			novelty := float64(b.Novelty)
			tint(dst, box, Heat(novelty), uint32(50+80*min(max(novelty, 0), 1)))
		case b.Label == pipeline.Unknown:
			tint(dst, box, dark, 165)
		default:
			tint(dst, box, Colour(b.Label), 88)
		}
	}
	if !heat {
		outline(dst, r, line)
	}
	p.legend.draw(dst, r, heat)
	for _, region := range r.Regions {
		border(dst, region.Box, light, line+2)
		border(dst, region.Box, alarm, line+1)
	}
}

// cell returns the pixels of block i that no earlier block covers.
func cell(g plugins.Grid, i int) image.Rectangle {
	corner := image.Pt(i%g.Cols(), i/g.Cols()).Mul(plugins.BlockSize)
	return image.Rectangle{Min: corner, Max: g.Bounds(i).Max}
}

// outline traces the inside of each patch of one class in its colour.
func outline(dst *plugins.Image, r *pipeline.Result, width int) {
	cols, rows := r.Grid.Cols(), r.Grid.Rows()
	for i, b := range r.Blocks {
		if b.Label < 0 {
			continue
		}
		box := cell(r.Grid, i)
		for dy := -1; dy <= 1; dy++ {
			for dx := -1; dx <= 1; dx++ {
				x, y := i%cols+dx, i/cols+dy
				if x >= 0 && x < cols && y >= 0 && y < rows && r.Blocks[y*cols+x].Label != b.Label {
					tint(dst, edge(box, dx, dy, width), Colour(b.Label), opaque)
				}
			}
		}
	}
}

// edge returns the side or corner of box that faces the direction (dx, dy).
func edge(box image.Rectangle, dx, dy, width int) image.Rectangle {
	return box.Intersect(box.Add(image.Pt(dx*max(box.Dx()-width, 0), dy*max(box.Dy()-width, 0))))
}

func border(dst *plugins.Image, box image.Rectangle, c color.RGBA, width int) {
	for _, d := range [...][2]int{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
		tint(dst, edge(box, d[0], d[1], width), c, opaque)
	}
}
