package sample

import (
	"image"
	"math"
)

// A window is a rectangle of a picture, mirrored at its edges to fill the plane.
type window struct {
	picture *Picture
	bounds  image.Rectangle
}

// reflect folds a coordinate into [low, high).
func reflect(v, low, high int) int {
	for v < low || v >= high {
		if v < low {
			v = 2*low - 1 - v
		} else {
			v = 2*high - 1 - v
		}
	}
	return v
}

// pixel returns the index of the pixel that shows at (x, y).
func (w window) pixel(x, y int) int {
	return reflect(y, w.bounds.Min.Y, w.bounds.Max.Y)*w.picture.Image.Width + reflect(x, w.bounds.Min.X, w.bounds.Max.X)
}

// A line is a start and a step, in fixed point.
type line struct{ x, y, dx, dy int }

const one = 1 << 16

func fixed(v float64) int { return int(math.Round(v * one)) }

// maskLine marks the pixels along l that lie in w and show the class.
func (w window) maskLine(mask []uint8, l line) {
	for i := range mask {
		at := image.Pt((l.x+i*l.dx+one/2)>>16, (l.y+i*l.dy+one/2)>>16)
		if at.In(w.bounds) && (w.picture.Mask == nil || w.picture.Mask[at.Y*w.picture.Image.Width+at.X] != 0) {
			mask[i] = 1
		}
	}
}

// addLine adds the pixels along l to sums, interpolated.
func (w window) addLine(sums []float32, l line) {
	img := &w.picture.Image
	channels, inner := img.Format.Channels(), image.Rectangle{w.bounds.Min, w.bounds.Max.Sub(image.Pt(1, 1))}
	for i, px, py := 0, l.x, l.y; i < len(sums); i, px, py = i+channels, px+l.dx, py+l.dy {
		at := image.Pt(px>>16, py>>16)
		a := at.Y*img.Width + at.X
		b, c, d := a+1, a+img.Width, a+img.Width+1
		if !at.In(inner) {
			a, b, c, d = w.pixel(at.X, at.Y), w.pixel(at.X+1, at.Y), w.pixel(at.X, at.Y+1), w.pixel(at.X+1, at.Y+1)
		}
		u, v := px&(one-1), py&(one-1)
		for k := range channels {
			top := int(img.Pix[a*channels+k])*(one-u) + int(img.Pix[b*channels+k])*u
			bottom := int(img.Pix[c*channels+k])*(one-u) + int(img.Pix[d*channels+k])*u
			sums[i+k] += float32(top*(one-v)+bottom*v) / (one * one)
		}
	}
}
