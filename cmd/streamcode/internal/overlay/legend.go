package overlay

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	"streamcode/internal/plot"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// maxEntries is the most labels that a legend makes room for.
const maxEntries = 24

// A legend is a strip of cells: first the frame's label, and then each share. Its
// layout depends on the classes and not on the result, so that it holds still in a video.
type legend struct {
	frame   plugins.Grid
	classes []string
	heat    bool // it explains a heat map, in place of the shares

	pen                *plot.Pen
	cols, rows, height int
	cell               image.Point
	stencils           map[text]*image.Alpha
}

// A text is words, and the width that they must fit in.
type text struct {
	words string
	width int
}

func (l *legend) measure(frame plugins.Grid, classes []string, heat bool) {
	if l.pen != nil && l.frame == frame && l.heat == heat && slices.Equal(l.classes, classes) {
		return
	}
	em := max(11, min(frame.Width/70, frame.Height/20))
	if l.pen == nil || l.pen.Size != em {
		l.pen = plot.NewPen(em)
	}
	l.frame, l.classes, l.heat = frame, classes, heat
	l.stencils = map[text]*image.Alpha{}
	widest := l.pen.Width(models.Unknown)
	for _, class := range classes {
		widest = max(widest, min(l.pen.Width(class), 16*em))
	}
	l.cell = image.Pt(min(widest+6*em, frame.Width), em*8/5)
	l.cols = frame.Width / l.cell.X
	cells := 1 + min(len(classes)+1, maxEntries)
	if heat {
		cells = 3
	}
	l.rows = min((cells+l.cols-1)/l.cols, max(frame.Height/2/l.cell.Y, 1))
	l.height = l.rows*l.cell.Y + em/2
	l.height += l.height % 2 // as a video's height must stay even
}

// box returns the pixels of cell i, within its margins.
func (l *legend) box(i int) image.Rectangle {
	em := l.pen.Size
	corner := image.Pt(i%l.cols*l.cell.X, i/l.cols*l.cell.Y+em/4)
	return image.Rect(em/2, 0, l.cell.X-em/2, l.cell.Y).Add(corner)
}

func (l *legend) draw(strip *plugins.Image, r *pipeline.Result, colour func(pipeline.Label) color.RGBA) {
	fill(strip, bounds(strip), dark)
	if r.Label == pipeline.Empty {
		return
	}
	if r.Verdict != "" {
		l.drawVerdict(strip, r)
	} else {
		title := l.box(0)
		l.write(strip, title, light, r.Name(r.Label), percent(r.Confidence))
		fill(strip, image.Rect(title.Min.X, title.Max.Y-1-l.pen.Size/12, title.Max.X, title.Max.Y), colour(r.Label))
	}
	room := l.rows*l.cols - 1
	if l.heat {
		scale := scoreScale
		if r.Scores.Empty() {
			scale = noveltyScale
		}
		l.drawScale(strip, scale[:min(room, len(scale))])
		return
	}
	for i, s := range r.Shares[:min(len(r.Shares), room)] {
		box, name := l.box(1+i), r.Name(s.Label)
		if rest := r.Shares[i:]; i == room-1 && len(rest) > 1 {
			l.write(strip, box, muted, fmt.Sprintf("%d more", len(rest)), percent(total(rest)))
			break
		}
		side := l.pen.Size * 4 / 5
		fill(strip, image.Rect(0, 0, side, side).Add(box.Min.Add(image.Pt(0, (box.Dy()-side)/2))), colour(s.Label))
		box.Min.X += side * 3 / 2
		l.write(strip, box, light, name, percent(s.Fraction))
	}
}

// drawVerdict fills the first cell of the legend with PASS or FAIL, and the score.
func (l *legend) drawVerdict(strip *plugins.Image, r *pipeline.Result) {
	word, background, ink := "PASS", passed, dark
	if r.Verdict == pipeline.Fail {
		word, background, ink = "FAIL", alarm, light
	}
	box := l.box(0)
	fill(strip, box, background)
	at := box.Min.Add(image.Pt(l.pen.Size/2, 0))
	// The characters are drawn one by one, so that a changing score makes no new stencils.
	digits := strings.Split(fmt.Sprintf("%.2f", min(r.Score, 999)), "")
	for _, piece := range append([]string{word + "  "}, digits...) {
		stencil := l.stencil(text{piece, box.Dx()})
		stamp(strip, stencil, at, ink)
		at.X += stencil.Rect.Dx()
	}
}

// A heatRange is a named part of a heat map's scale.
type heatRange struct {
	name      string
	low, high float64
}

// The scales of the blocks' novelty, and of a detector's scores.
var (
	noveltyScale = []heatRange{{"usual", 0, 1}, {"novel", 1, 2}}
	scoreScale   = []heatRange{{"faint", faintScore, 1}, {"defect", 1, topScore}}
)

// drawScale explains the heat map, in the cells after the first.
func (l *legend) drawScale(strip *plugins.Image, scale []heatRange) {
	for i, part := range scale {
		box := l.box(1 + i)
		l.write(strip, box, muted, part.name, "")
		bar := image.Rect(box.Min.X+l.pen.Size*7/2, box.Min.Y+box.Dy()/4, box.Max.X, box.Max.Y-box.Dy()/4)
		for x := bar.Min.X; x < bar.Max.X; x++ {
			along := float64(x-bar.Min.X) / float64(bar.Dx())
			fill(strip, image.Rect(x, bar.Min.Y, x+1, bar.Max.Y), plot.Heat(part.low+along*(part.high-part.low)))
		}
	}
}

// write puts a name in a box, and a value after it if there is room.
func (l *legend) write(strip *plugins.Image, box image.Rectangle, c color.RGBA, name, value string) {
	em := l.pen.Size
	room := box.Dx() - 7*em/2
	if room < 2*em {
		room, value = box.Dx(), ""
	}
	written := l.stencil(text{name, room})
	stamp(strip, written, box.Min, c)
	stamp(strip, l.stencil(text{value, box.Dx()}), box.Min.Add(image.Pt(written.Rect.Dx()+em/2, 0)), muted)
}

// stencil draws each text only once, as glyphs take longer than all the rest.
func (l *legend) stencil(t text) *image.Alpha {
	if l.stencils[t] == nil {
		words := l.pen.Fit(t.words, t.width)
		l.stencils[t] = image.NewAlpha(image.Rect(0, 0, l.pen.Width(words), l.cell.Y))
		l.pen.Draw(l.stencils[t], 0, l.cell.Y/2, color.Opaque, words)
	}
	return l.stencils[t]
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
