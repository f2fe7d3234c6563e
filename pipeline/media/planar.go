package media

import (
	"image"

	"gocv.io/x/gocv"

	"streamcode/internal/simd"
	"streamcode/plugins"
)

// Planar describes raw frames that hold a plane each of 8-bit Y, Cb and Cr.
type Planar struct {
	Luma, Chroma image.Point // the planes' sizes; Chroma is zero if there is only Y
	FullRange    bool        // rather than luma from 16 to 235
}

// Check refuses frames that are too large or too small.
func (p Planar) Check() error { return checkSize(p.Luma.X, p.Luma.Y) }

// Bytes returns the length of a frame.
func (p Planar) Bytes() int { return p.Luma.X*p.Luma.Y + 2*p.Chroma.X*p.Chroma.Y }

// Convert turns the raw frame in img.Pix into an image, in place.
func (p Planar) Convert(img *plugins.Image, o Options) error {
	if !o.Colour || p.Chroma.X == 0 {
		img.Reset(plugins.Grey, p.Luma.X, p.Luma.Y)
		if !p.FullRange {
			simd.ExpandLuma(img.Pix, img.Pix)
		}
		return nil
	}
	var planes []gocv.Mat
	rest := img.Pix
	for _, size := range []image.Point{p.Luma, p.Chroma, p.Chroma} {
		var plane raster
		plane.Mat, plane.err = view(&plugins.Image{Format: plugins.Grey, Width: size.X, Height: size.Y, Pix: rest[:size.X*size.Y]})
		plane.resize(p.Luma)
		mat, err := plane.release()
		if err != nil {
			return err
		}
		defer mat.Close()
		planes, rest = append(planes, mat), rest[size.X*size.Y:]
	}
	pixels := raster{Mat: gocv.NewMat()}
	defer pixels.close()
	pixels.err = gocv.Merge(planes, &pixels.Mat)
	matrix := p.toBGR()
	defer matrix.Close()
	pixels.apply(func(src gocv.Mat, dst *gocv.Mat) error { return gocv.Transform(src, dst, matrix) })
	return pixels.store(img)
}

// toBGR returns BT.601's affine map from Y, Cb and Cr.
func (p Planar) toBGR() gocv.Mat {
	var black, luma, chroma float32 = 16, 255.0 / 219, 255.0 / 224
	if p.FullRange {
		black, luma, chroma = 0, 1, 1
	}
	m := gocv.NewMatWithSize(3, 4, gocv.MatTypeCV32F)
	for row, c := range [3][2]float32{{1.772, 0}, {-0.344136, -0.714136}, {0, 1.402}} {
		for col, v := range [4]float32{luma, chroma * c[0], chroma * c[1], -black*luma - 128*chroma*(c[0]+c[1])} {
			m.SetFloatAt(row, col, v)
		}
	}
	return m
}
