package annotation

import (
	"bytes"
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
				indices[v] = index
				r.Values = append(r.Values, v)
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
