package pipeline

import (
	"image"
	"image/draw"

	"streamcode/plugins"
)

// Label labels one upright picture. The result is of the picture after the
// model's preprocessing, and Result.Grid gives that size.
func (l *Labeller) Label(img image.Image) (*Result, error) {
	if photo, ok := img.(*image.YCbCr); ok && !l.model.Descriptor.Colour() {
		img = &image.Gray{Pix: photo.Y, Stride: photo.YStride, Rect: photo.Rect}
	}
	f := Frame{Still: true}
	f.SetImage(img)
	r := new(Result)
	if err := l.Process(r, &f); err != nil {
		return nil, err
	}
	return r, nil
}

// SetImage copies img's pixels, opacity and size to f.
func (f *Frame) SetImage(img image.Image) {
	bounds := img.Bounds()
	f.Width, f.Height = bounds.Dx(), bounds.Dy()
	f.Alpha, f.Crop, f.Preprocessed = nil, image.Rectangle{}, false
	if grey, ok := img.(*image.Gray); ok {
		f.Image.Reset(plugins.Grey, f.Width, f.Height)
		for y := range f.Height {
			copy(f.Image.Pix[y*f.Width:][:f.Width], grey.Pix[y*grey.Stride:])
		}
		return
	}

	f.Image.Reset(plugins.BGR, f.Width, f.Height)
	row, box := make([]uint8, 4*f.Width), image.Rect(0, 0, f.Width, 1)
	var canvas draw.Image = &image.RGBA{Pix: row, Stride: len(row), Rect: box} // the quickest to draw on
	if o, ok := img.(interface{ Opaque() bool }); !ok || !o.Opaque() {
		canvas, f.Alpha = &image.NRGBA{Pix: row, Stride: len(row), Rect: box}, make([]uint8, f.Width*f.Height)
	}
	for y := range f.Height {
		draw.Draw(canvas, box, img, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		for from, to := row, f.Image.Pix[y*3*f.Width:]; len(from) >= 4 && len(to) >= 3; from, to = from[4:], to[3:] {
			to[0], to[1], to[2] = from[2], from[1], from[0]
		}
		for x := 0; x < f.Width && f.Alpha != nil; x++ {
			f.Alpha[y*f.Width+x] = row[4*x+3]
		}
	}
}
