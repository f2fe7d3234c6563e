package media

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"

	"gocv.io/x/gocv"

	"streamcode/pipeline/media/internal/icc"
)

const cmyk = 4 // inks

// toSRGB returns the transform for the picture's samples, or nil if they need none.
func (p *picture) toSRGB(deep bool) *icc.Transform {
	space := icc.Space{Profile: p.Profile, CodePoints: icc.CodePoints{Primaries: p.CodePoints[0], Transfer: p.CodePoints[1]}}
	if p.AdobeRGB && p.Profile == nil {
		space.CodePoints = icc.AdobeRGB
	}
	return icc.ToSRGB(space, icc.Layout{Channels: p.Inks, Deep: deep})
}

// develop turns grey or BGR samples of any depth and colour space into 8-bit sRGB.
func (p *picture) develop(r *raster, bits int) {
	white, deep := p.white(r, bits), r.depth() != gocv.MatTypeCV8U
	transform := p.toSRGB(deep)
	if transform == nil || p.Inks == cmyk || r.Channels() < p.Inks {
		r.toEightBits(white)
		return
	}
	if r.Channels() > p.Inks { // OpenCV decodes grey with alpha as colour
		r.keepChannel(0)
	}
	if deep {
		r.apply(func(src gocv.Mat, dst *gocv.Mat) error {
			return src.ConvertToWithParams(dst, gocv.MatTypeCV16U, math.MaxUint16/white, 0)
		})
	} else {
		r.resize(p.target) // which leaves fewer pixels to convert
	}
	r.transform(transform, p.Inks)
}

// transform replaces the pixels by 8-bit sRGB ones of so many channels.
func (r *raster) transform(t *icc.Transform, channels int) {
	r.apply(func(src gocv.Mat, dst *gocv.Mat) error {
		dst.Close()
		*dst = gocv.NewMatWithSize(src.Rows(), src.Cols(), matType(gocv.MatTypeCV8U, channels))
		from, err := src.DataPtrUint8()
		if err != nil {
			return err
		}
		to, err := dst.DataPtrUint8()
		if err == nil {
			t.Convert(to, from)
		}
		return err
	})
}

// hasInkProfile reports whether the picture is CMYK, and says what its inks look like.
// OpenCV would take them for ideal ones.
func (p *picture) hasInkProfile() bool { return p.Inks == cmyk && p.toSRGB(false) != nil }

// fromInks turns CMYK samples into BGR.
func (p *picture) fromInks(r *raster) { r.transform(p.toSRGB(false), 3) }

// decodeInkJPEG reads a CMYK picture with Go's decoder, which delivers the inks.
func decodeInkJPEG(p *picture) (mat gocv.Mat, ok bool) {
	decoded, _ := jpeg.Decode(bytes.NewReader(p.data)) // what Go refuses, OpenCV may still read
	inks, ok := decoded.(*image.CMYK)
	if !ok {
		return gocv.Mat{}, false
	}
	r := wrap(inks.Rect.Size(), gocv.MatTypeCV8UC4, inks.Pix)
	p.fromInks(&r)
	mat, err := r.release()
	return mat, err == nil
}
