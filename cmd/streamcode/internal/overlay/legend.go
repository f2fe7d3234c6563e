package overlay

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"streamcode/internal/plot"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// maxEntries is the most rows of shares in a legend.
const maxEntries = 10

// legend draws a panel with a frame's label and shares. Its width depends on
// the classes and not on the result, so that it holds still in a video.
type legend struct {
	pen       *plot.Pen
	classes   []string
	nameWidth int
	panel     image.RGBA
}

func (l *legend) draw(dst *plugins.Image, r *pipeline.Result, heat bool) {
	if r.Label == pipeline.Empty {
		return
	}
	em := max(10, min(dst.Width, dst.Height)/45)
	l.measure(em, r.Classes)
	pad, step := em*2/3, em*3/2
	room := min(maxEntries, dst.Height*2/5/step-2) // in rows, below the title
	if room < 1 {
		l.drawCaption(dst, r)
		return
	}
	shares, rows := r.Shares, min(len(r.Shares), room)
	if heat {
		rows = 2
	}
	width := min(l.nameWidth+2*pad+5*em, dst.Width-2*pad)
	l.clear(width, (rows+1)*step+pad*3/2)
	y := pad/2 + step/2
	row := func(x int, c color.Color, name, value string) {
		end := width - pad - l.pen.Width(value)
		l.pen.Draw(&l.panel, x, y, c, l.pen.Fit(name, end-x-em/3))
		l.pen.Draw(&l.panel, end, y, muted, value)
		y += step
	}
	row(pad, light, r.Name(r.Label), percent(r.Confidence))
	plot.Fill(&l.panel, image.Rect(pad, y-step/2, width-pad, y-step/2+1+em/20), Colour(r.Label))
	y += pad / 2
	if heat {
		for x := pad; x < width-pad; x++ {
			plot.Fill(&l.panel, image.Rect(x, y-em/3, x+1, y+em/3), Heat(2*float64(x-pad)/float64(width-2*pad)))
		}
		y += step
		row(pad, muted, "usual", "novel")
	} else {
		for i, s := range shares[:rows] {
			if i == rows-1 && i > 0 && len(shares) > rows {
				row(pad+em*5/4, muted, fmt.Sprintf("%d more", len(shares)-i), percent(total(shares[i:])))
				break
			}
			plot.Fill(&l.panel, image.Rect(pad, y-em*2/5, pad+em*4/5, y+em*2/5), Colour(s.Label))
			row(pad+em*5/4, light, r.Name(s.Label), percent(s.Fraction))
		}
	}
	paste(dst, &l.panel, image.Pt(pad, pad))
}

// drawCaption writes the label alone, on a frame too small for more.
func (l *legend) drawCaption(dst *plugins.Image, r *pipeline.Result) {
	name, height := l.pen.Fit(r.Name(r.Label), dst.Width-4), l.pen.Size+4
	l.clear(l.pen.Width(name)+4, height)
	l.pen.Draw(&l.panel, 2, height/2, light, name)
	paste(dst, &l.panel, image.Point{})
}

func (l *legend) measure(em int, classes []string) {
	if l.pen != nil && l.pen.Size == em && slices.Equal(l.classes, classes) {
		return
	}
	l.pen, l.classes = plot.NewPen(em), classes
	l.nameWidth = l.pen.Width(models.Unknown)
	for _, class := range classes {
		l.nameWidth = max(l.nameWidth, min(l.pen.Width(class), 12*em))
	}
}

func (l *legend) clear(width, height int) {
	n := 4 * width * height
	l.panel = image.RGBA{Pix: slices.Grow(l.panel.Pix[:0], n)[:n], Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}
	plot.Fill(&l.panel, l.panel.Rect, color.NRGBA{dark.R, dark.G, dark.B, 225})
}

func total(shares []pipeline.Share) (sum float64) {
	for _, s := range shares {
		sum += s.Fraction
	}
	return sum
}

func percent(fraction float64) string {
	if fraction > 0 && fraction < 0.01 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*fraction)
}
