// Package annotation reads what annotation tools save: masks of numbers or of
// colours, and the shapes of LabelMe and COCO.
//
// Each becomes a [Raster], whose pixels point to a few distinct values. What a
// value means seldom shows in one file, so [Interpret] looks at the [Census] of
// every raster in a data set, and returns the [Reading] that names their classes.
package annotation

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	// The formats in which masks are saved.
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"

	// Those that the standard library lacks.
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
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

var errPhotograph = errors.New("it has as many colours as a photograph")

// Decode reads the content of a mask's file. The values are labels, so unlike a
// picture's they are never converted.
func Decode(data []byte) (*Raster, error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("it is damaged, or no PNG, TIFF, BMP, GIF, WebP or JPEG: %w", err)
	}
	r, err := newRaster(image.Pt(header.Width, header.Height))
	if err != nil {
		return nil, err
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if img.Bounds() != (image.Rectangle{Max: r.Size}) {
		return nil, errors.New("its first frame does not fill it")
	}
	r.Lossy = format == "jpeg" || header.ColorModel == color.YCbCrModel
	if err := r.fill(img); err != nil {
		return nil, err
	}
	r.count()
	r.resolveGreys()
	return r, nil
}

func newRaster(size image.Point) (*Raster, error) {
	if size.X < 1 || size.Y < 1 || size.X > MaxPixels/size.Y {
		return nil, fmt.Errorf("its size is %d×%d, and must be from 1 to %d pixels", size.X, size.Y, MaxPixels)
	}
	return &Raster{Census: Census{Size: size}, Pix: make([]uint16, size.X*size.Y)}, nil
}

// fill sets the pixels and the values. It looks closely only at a pixel whose
// bytes differ from those before it.
func (r *Raster) fill(img image.Image) error {
	indices := map[Value]uint16{}
	pix, stride, depth := bytesOf(img)
	for y := range r.Size.Y {
		row := r.Pix[y*r.Size.X:][:r.Size.X]
		for x := 0; x < len(row); {
			v := valueAt(img, x, y)
			index, known := indices[v]
			if !known {
				if len(r.Values) > math.MaxUint16 {
					return errPhotograph
				}
				index = uint16(len(r.Values))
				indices[v], r.Values = index, append(r.Values, v)
			}
			end := x + 1
			if pix != nil {
				end = x + repeats(pix[y*stride:][x*depth:len(row)*depth], depth)
			}
			for ; x < end; x++ {
				row[x] = index
			}
		}
	}
	_, r.Indexed = img.(*image.Paletted)
	return nil
}

// bytesOf returns the memory of an image, and the bytes in a row and in a pixel.
func bytesOf(img image.Image) (pix []uint8, stride, depth int) {
	switch img := img.(type) {
	case *image.Gray:
		return img.Pix, img.Stride, 1
	case *image.Paletted:
		return img.Pix, img.Stride, 1
	case *image.Gray16:
		return img.Pix, img.Stride, 2
	case *image.RGBA:
		return img.Pix, img.Stride, 4
	case *image.NRGBA:
		return img.Pix, img.Stride, 4
	}
	return nil, 0, 0
}

// repeats counts the pixels, of depth bytes each, that equal the first.
func repeats(pix []uint8, depth int) int {
	const stretch = 32 // bytes that are compared at once
	end := depth
	for end+stretch <= len(pix) && [stretch]uint8(pix[end:]) == [stretch]uint8(pix[end-depth:]) {
		end += stretch
	}
	for end < len(pix) && pix[end] == pix[end-depth] {
		end++
	}
	return end / depth
}

func valueAt(img image.Image, x, y int) Value {
	var v Value
	if c := color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA); c.A >= 128 {
		v.Colour = color.RGBA{c.R, c.G, c.B, 255}
	}
	switch img := img.(type) {
	case *image.Paletted:
		v.Number = int(img.ColorIndexAt(x, y))
	case *image.Gray16:
		v.Number = int(img.Gray16At(x, y).Y)
	default:
		v.Number = int(v.Colour.R)
		if !isGrey(v.Colour) {
			v.Number = noNumber
		}
	}
	return v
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

// resolveGreys undoes two other ways of storing 8-bit grey levels: in 16 bits,
// and in a palette, as PNG optimisers do.
func (r *Raster) resolveGreys() {
	allGrey := !slices.ContainsFunc(r.Values, func(v Value) bool { return !isGrey(v.Colour) })
	small := !slices.ContainsFunc(r.Values, func(v Value) bool { return v.Number > math.MaxUint8 })
	if r.Indexed && allGrey && slices.ContainsFunc(r.Values, Value.isNearlyBlack) {
		r.Indexed = false
		for i, v := range r.Values {
			r.Values[i].Number = int(v.Colour.R)
		}
	} else if !r.Indexed && allGrey && small {
		for i, v := range r.Values {
			r.Values[i].Colour = color.RGBA{uint8(v.Number), uint8(v.Number), uint8(v.Number), v.Colour.A}
		}
	}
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
