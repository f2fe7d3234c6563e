package plot

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"
)

var (
	ink   = color.RGBA{30, 36, 46, 255}
	blank = color.RGBA{244, 246, 248, 255}
	right = color.RGBA{20, 90, 170, 255}
	wrong = color.RGBA{195, 50, 35, 255}
)

// Confusion draws a confusion matrix. Rows are true classes and columns are
// predicted ones; a column beyond the classes counts unknown. A cell's shade is
// its share of its row, in blue where the label is right and in red elsewhere.
func Confusion(classes []string, counts [][]int) image.Image {
	const margin, maxName = 44, 220
	pen, title := NewPen(13), NewPen(16)
	names := append(slices.Clone(classes), "unknown")
	gutter := 0
	for i := range names {
		names[i] = pen.Fit(names[i], maxName)
		gutter = max(gutter, pen.Width(names[i])+8)
	}
	rows, cols := len(classes), len(classes)
	cell := min(max(720/max(rows, 1), 22), 80)
	for _, row := range counts {
		cols = max(cols, len(row))
		for _, n := range row {
			cell = max(cell, pen.Width(strconv.Itoa(n))+6)
		}
	}
	origin := margin + gutter
	img := image.NewRGBA(image.Rect(0, 0, origin+cols*cell+margin, origin+rows*cell+margin))
	Fill(img, img.Rect, color.White)

	title.Draw(img, origin+(cols*cell-title.Width("Predicted"))/2, margin/2, ink, "Predicted")
	title.drawUpwards(img, margin/2, origin+(rows*cell+title.Width("True"))/2, "True")
	for j, name := range names[:cols] {
		pen.drawUpwards(img, origin+j*cell+cell/2, origin-8, name)
	}
	for i, row := range counts {
		y, total := origin+i*cell, 0
		pen.Draw(img, origin-8-pen.Width(names[i]), y+cell/2, ink, names[i])
		for _, n := range row {
			total += n
		}
		for j, n := range row {
			x := origin + j*cell
			fill, text := shade(n, total, i == j)
			Fill(img, image.Rect(x, y, x+cell-1, y+cell-1), fill)
			if s := strconv.Itoa(n); n > 0 {
				pen.Draw(img, x+(cell-pen.Width(s))/2, y+cell/2, text, s)
			}
		}
	}
	return img
}

// shade returns a cell's colours. The square root keeps rare errors visible.
func shade(n, total int, correct bool) (fill, text color.RGBA) {
	full, t := wrong, math.Sqrt(float64(n)/float64(max(total, 1)))
	if correct {
		full = right
	}
	if t > 0.65 {
		return Mix(blank, full, t), blank
	}
	return Mix(blank, full, t), ink
}

// Mix returns the opaque colour a fraction t of the way from a to b.
func Mix(a, b color.RGBA, t float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-t) + float64(b)*t + 0.5) }
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 255}
}

// drawUpwards writes s on white, upwards from y and centred on x.
func (p *Pen) drawUpwards(dst *image.RGBA, x, y int, s string) {
	strip := image.NewRGBA(image.Rect(0, 0, p.Width(s), p.Size*3/2))
	Fill(strip, strip.Rect, color.White)
	middle := strip.Rect.Dy() / 2
	p.Draw(strip, 0, middle, ink, s)
	for v := range strip.Rect.Dy() {
		for u := range strip.Rect.Dx() {
			dst.SetRGBA(x-middle+v, y-u, strip.RGBAAt(u, v))
		}
	}
}
