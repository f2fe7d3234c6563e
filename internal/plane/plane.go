// Package plane filters images of float32 numbers with the kernels of package simd.
//
// An operation sets its receiver, and reuses its memory. The receiver must not
// be one of the operands unless the operation says so. Beyond its edges, a
// plane is taken to be its mirror image.
package plane

import (
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// A Plane is an image of numbers. The zero value is empty and ready for use.
type Plane struct {
	Width, Height int
	Stride        int // Width, rounded up to whole vectors
	Pix           []float32
}

// Reset gives p a new size. Its numbers are then undefined.
func (p *Plane) Reset(width, height int) {
	p.Width, p.Height, p.Stride = width, height, simd.Groups(width)*simd.Lanes
	p.Pix = scratch.Resize(p.Pix, p.Stride*height)
}

// Row returns the numbers of row y.
func (p *Plane) Row(y int) []float32 { return p.Pix[y*p.Stride:][:p.Width] }

// Run returns row y with its padding, as the kernels take it.
func (p *Plane) Run(y int) []float32 { return p.Pix[y*p.Stride:][:p.Stride] }

// Fill sets all of values to v.
func Fill(values []float32, v float32) {
	if len(values) == 0 {
		return
	}
	values[0] = v
	for n := 1; n < len(values); n *= 2 {
		copy(values[n:], values[:n])
	}
}

// Copy sets p to src.
func (p *Plane) Copy(src *Plane) {
	p.Reset(src.Width, src.Height)
	copy(p.Pix, src.Pix)
}

// Add sets p to a + b. Either may be p.
func (p *Plane) Add(a, b *Plane) { p.addScaled(a, 1, b) }

// Subtract sets p to a − b. Either may be p.
func (p *Plane) Subtract(a, b *Plane) { p.addScaled(a, -1, b) }

func (p *Plane) addScaled(a *Plane, factor float32, b *Plane) {
	one, scale := simd.Broadcast(1), simd.Broadcast(factor)
	p.Reset(a.Width, a.Height)
	simd.Combine(simd.Vecs(p.Pix), &one, simd.Vecs(a.Pix), &scale, simd.Vecs(b.Pix))
}

// Log replaces each number x by log₂(x+offset).
func (p *Plane) Log(offset float32) { simd.Log2(simd.Vecs(p.Pix), offset) }

// ExtendInterior replaces so many first and last rows and columns by the nearest other one.
func (p *Plane) ExtendInterior(first, last int) {
	for y := range p.Height {
		row := p.Row(y)
		Fill(row[:first], row[first])
		Fill(row[len(row)-last:], row[len(row)-last-1])
	}
	for y := range first {
		copy(p.Row(y), p.Row(first))
	}
	for y := p.Height - last; y < p.Height; y++ {
		copy(p.Row(y), p.Row(p.Height-last-1))
	}
}

// mirror returns the index in [0, n) whose mirror image lies at i.
func mirror(i, n int) int {
	for i < 0 || i >= n {
		if i < 0 {
			i = -1 - i
		} else {
			i = 2*n - 1 - i
		}
	}
	return i
}

// mirrorEnds fills the ends of row, which holds n numbers from index start on.
func mirrorEnds(row []float32, start, n int) {
	for x := range start {
		row[x] = row[start+mirror(x-start, n)]
	}
	for x := start + n; x < len(row); x++ {
		row[x] = row[start+mirror(x-start, n)]
	}
}
