package media

import (
	"fmt"
	"image"

	"streamcode/pipeline"
	"streamcode/plugins"
)

// Reduce does to a frame what Options.MaxSide does to a picture.
func Reduce(f *pipeline.Frame, maxSide int) error {
	return Reframe(f, image.Rectangle{}, pipeline.Reduction(f.Image.Width, f.Image.Height, maxSide))
}

// Reframe cuts f down to crop, which is in the source's pixels and may be empty
// for all of them, and then scales it.
func Reframe(f *pipeline.Frame, crop image.Rectangle, scale float64) error {
	box := image.Rect(0, 0, f.Image.Width, f.Image.Height)
	if !crop.Empty() {
		if !crop.In(image.Rect(0, 0, f.Width, f.Height)) {
			return fmt.Errorf("the crop does not fit in %d×%d pixels", f.Width, f.Height)
		}
		toImage := func(p image.Point) image.Point {
			return image.Pt(p.X*f.Image.Width/f.Width, p.Y*f.Image.Height/f.Height)
		}
		f.Crop, box = crop, image.Rectangle{toImage(crop.Min), toImage(crop.Max)}
	}
	size := image.Pt(int(float64(box.Dx())*scale+0.5), int(float64(box.Dy())*scale+0.5))
	if err := checkSize(size.X, size.Y); err != nil {
		return fmt.Errorf("once cropped and scaled, %w", err)
	}
	if f.Alpha != nil {
		alpha := plugins.Image{Format: plugins.Grey, Width: f.Image.Width, Height: f.Image.Height, Pix: f.Alpha}
		if err := cut(&alpha, box, size); err != nil {
			return err
		}
		f.Alpha = alpha.Pix
	}
	return cut(&f.Image, box, size)
}

// cut replaces img by its part in box, at the given size.
func cut(img *plugins.Image, box image.Rectangle, size image.Point) error {
	whole, channels := *img, img.Format.Channels()
	if img.Reset(img.Format, box.Dx(), box.Dy()); img.Grid() != whole.Grid() {
		for y := range box.Dy() {
			copy(img.Pix[y*img.Stride():][:img.Stride()], whole.Pix[(box.Min.Y+y)*whole.Stride()+box.Min.X*channels:])
		}
	}
	if size == box.Size() {
		return nil
	}
	pixels := view(img)
	defer pixels.close()
	pixels.resize(size)
	return pixels.store(img)
}
