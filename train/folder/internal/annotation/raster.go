// Package annotation reads what annotation tools save: masks of numbers or of
// colours, and the shapes of LabelMe and COCO.
//
// Each becomes a [Raster], whose pixels point to a few distinct values. What a
// value means seldom shows in one file, so [Interpret] looks at the [Census] of
// every raster in a data set, and returns the [Reading] that names their classes.
package annotation

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"slices"
)

// MaxPixels is the most that a raster may have.
const MaxPixels = 1 << 28

// A Value is what some pixels of a raster hold.
type Value struct {
	Label  string     // of a shape
	Number int        // a grey level or palette index, or noNumber
	Colour color.RGBA // opaque, or else all zero
	Pixels int
	Solid  bool // it fills a square somewhere, which the blend along a soft edge never does
}

const noNumber = -1

// A Census sums up a raster.
type Census struct {
	Size    image.Point
	Values  []Value
	Drawn   bool // from shapes; the first value is what no shape covers
	Indexed bool // the numbers are palette indices
	Lossy   bool // compression has changed the values
}

// A Raster is an annotation, pixel by pixel.
type Raster struct {
	Census
	Pix []uint16 // indices into Values, row by row
}

func newRaster(size image.Point) (*Raster, error) {
	if size.X < 1 || size.Y < 1 || size.X > MaxPixels/size.Y {
		return nil, fmt.Errorf("its size is %d×%d, and must be from 1 to %d pixels", size.X, size.Y, MaxPixels)
	}
	return &Raster{Census: Census{Size: size}, Pix: make([]uint16, size.X*size.Y)}, nil
}

// count sets each value's Pixels and Solid.
func (r *Raster) count() {
	for start := 0; start < len(r.Pix); {
		index, end := r.Pix[start], start+1
		for end < len(r.Pix) && r.Pix[end] == index {
			end++
		}
		r.Values[index].Pixels += end - start
		start = end
	}
	const side = 8
	for y := 0; y+side <= r.Size.Y; y += side {
		for x := 0; x+side <= r.Size.X; x += side {
			square := r.Pix[y*r.Size.X+x:]
			v := &r.Values[square[0]]
			v.Solid = v.Solid || isUniform(square, side, r.Size.X)
		}
	}
}

func isUniform(square []uint16, side, stride int) bool {
	for y := range side {
		if slices.ContainsFunc(square[y*stride:][:side], func(index uint16) bool { return index != square[0] }) {
			return false
		}
	}
	return true
}

// Summary returns a census that is small enough to keep for each of many masks.
func (r *Raster) Summary() *Census {
	const most = 512
	c := r.Census
	if len(c.Values) > most && !c.Drawn {
		commonest := slices.SortedStableFunc(slices.Values(c.Values), func(a, b Value) int { return cmp.Compare(b.Pixels, a.Pixels) })
		c.Values = slices.Clone(commonest[:most])
	}
	return &c
}

// Turned returns r as an EXIF orientation shows it.
func (r *Raster) Turned(orientation int) *Raster {
	if orientation < 2 || orientation > 8 {
		return r
	}
	// The stored pixel that shows at (x, y) is at start + x*across + y*down.
	start, across, down := 0, 1, r.Size.X
	if slices.Contains([]int{2, 3, 7, 8}, orientation) {
		start, across = start+r.Size.X-1, -across
	}
	if slices.Contains([]int{3, 4, 6, 7}, orientation) {
		start, down = start+(r.Size.Y-1)*r.Size.X, -down
	}
	turned := &Raster{Census: r.Census, Pix: make([]uint16, 0, len(r.Pix))}
	if orientation >= 5 {
		turned.Size, across, down = image.Pt(r.Size.Y, r.Size.X), down, across
	}
	for y := range turned.Size.Y {
		for x := range turned.Size.X {
			turned.Pix = append(turned.Pix, r.Pix[start+x*across+y*down])
		}
	}
	return turned
}

// IsFlat reports whether most pixels lie in areas of one value, as in a mask and
// in no photograph.
func (r *Raster) IsFlat() bool {
	same := 0
	for i := r.Size.X + 1; i < len(r.Pix); i++ {
		left, above := r.Pix[i-1], r.Pix[i-r.Size.X]
		if left == above && above == r.Pix[i] {
			same++
		}
	}
	return 10*same >= 7*len(r.Pix)
}
