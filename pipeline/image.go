package pipeline

import (
	"image"

	"golang.org/x/image/draw"

	"streamcode/plugins"
)

// Label labels one upright picture. If that exceeds the model's MaxSide, the
// result is of a reduced copy, whose size Result.Grid gives.
func (l *Labeller) Label(img image.Image) (*Result, error) {
	size := img.Bounds().Size()
	if limit, side := l.model.MaxSide, max(size.X, size.Y); limit > 0 && side > limit {
		size = size.Mul(limit).Div(side)
		reduced := image.NewRGBA(image.Rect(0, 0, max(size.X, plugins.BlockSize), max(size.Y, plugins.BlockSize)))
		draw.BiLinear.Scale(reduced, reduced.Rect, img, img.Bounds(), draw.Src, nil)
		img = reduced
	}
	var f Frame
	f.SetImage(img)
	r := new(Result)
	if err := l.Process(r, &f); err != nil {
		return nil, err
	}
	return r, nil
}

// SetImage copies img's pixels, opacity and size to f.
func (f *Frame) SetImage(img image.Image) {
	f.Width, f.Height, f.Alpha = img.Bounds().Dx(), img.Bounds().Dy(), nil
	box := image.Rect(0, 0, f.Width, f.Height)
	f.Image.Reset(plugins.BGR, f.Width, f.Height)
	pixels := make([]uint8, 4*f.Width*f.Height)
	var canvas draw.Image = &image.RGBA{Pix: pixels, Stride: 4 * f.Width, Rect: box} // the quickest to draw on
	if o, ok := img.(interface{ Opaque() bool }); !ok || !o.Opaque() {
		canvas, f.Alpha = &image.NRGBA{Pix: pixels, Stride: 4 * f.Width, Rect: box}, make([]uint8, f.Width*f.Height)
	}
	draw.Draw(canvas, box, img, img.Bounds().Min, draw.Src)
	for i := range f.Width * f.Height {
		from, to := pixels[4*i:][:4], f.Image.Pix[3*i:][:3]
		to[0], to[1], to[2] = from[2], from[1], from[0]
	}
	for i := range f.Alpha {
		f.Alpha[i] = pixels[4*i+3]
	}
}
