package sample

import (
	"image"
	"math"

	"streamcode/internal/simd"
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

// inner returns the pixels of w whose neighbours to the right and below are in it too.
func (w window) inner() image.Rectangle {
	return image.Rectangle{w.bounds.Min, w.bounds.Max.Sub(image.Pt(1, 1))}
}

// at returns the pixel at or before step i.
func (l line) at(i int) image.Point { return image.Pt((l.x+i*l.dx)>>16, (l.y+i*l.dy)>>16) }

// maskLine marks the pixels along l that lie in w and show the class.
func (w window) maskLine(mask []uint8, l line) {
	l.x, l.y = l.x+one/2, l.y+one/2 // for the nearest pixel
	if w.picture.Mask == nil && l.at(0).In(w.bounds) && l.at(len(mask)-1).In(w.bounds) {
		for i := range mask {
			mask[i] = 1
		}
		return
	}
	for i := range mask {
		at := l.at(i)
		if at.In(w.bounds) && (w.picture.Mask == nil || w.picture.Mask[at.Y*w.picture.Image.Width+at.X] != 0) {
			mask[i] = 1
		}
	}
}

// addLine adds the pixels along l to sums, interpolated.
func (w window) addLine(sums []float32, l line) {
	img := &w.picture.Image
	channels := img.Format.Channels()
	n, start := len(sums)/channels, l.at(0)
	alongRow := l == line{x: start.X * one, y: start.Y * one, dx: one}
	if alongRow && start.In(w.bounds) && l.at(n-1).In(w.bounds) {
		simd.AddBytes(sums, img.Pix[start.Y*img.Stride()+start.X*channels:][:len(sums)], 1)
		return
	}
	inner := w.inner()
	for i := range n {
		at := l.at(i)
		a := at.Y*img.Width + at.X
		b, c, d := a+1, a+img.Width, a+img.Width+1
		if !at.In(inner) {
			a, b, c, d = w.pixel(at.X, at.Y), w.pixel(at.X+1, at.Y), w.pixel(at.X, at.Y+1), w.pixel(at.X+1, at.Y+1)
		}
		u, v := (l.x+i*l.dx)&(one-1), (l.y+i*l.dy)&(one-1)
		for k := range channels {
			top := int(img.Pix[a*channels+k])*(one-u) + int(img.Pix[b*channels+k])*u
			bottom := int(img.Pix[c*channels+k])*(one-u) + int(img.Pix[d*channels+k])*u
			sums[i*channels+k] += float32(top*(one-v)+bottom*v) / (one * one)
		}
	}
}
