package pipeline

import (
	"cmp"
	"fmt"
	"image"

	"streamcode/models"
	"streamcode/plugins"
)

// MaxPixels is the most pixels in a picture or a frame: 268 megapixels.
const MaxPixels = 1 << 28

// CheckSize refuses what is too large to hold or too small to label.
func CheckSize(width, height int) error {
	switch {
	case min(width, height) < plugins.BlockSize:
		return fmt.Errorf("%d×%d pixels is smaller than a block of %d×%[3]d", width, height, plugins.BlockSize)
	case width > MaxPixels/height:
		return fmt.Errorf("%d×%d pixels is over the limit of %d megapixels", width, height, MaxPixels/1_000_000)
	}
	return nil
}

// Preprocess crops and resizes f as p says, unless f is Preprocessed already.
// Training and labelling both pass through here. The old pixels are not changed.
func (f *Frame) Preprocess(p models.Preprocessing) error {
	if f.Preprocessed {
		return nil
	}
	whole := image.Rect(0, 0, f.Image.Width, f.Image.Height) // a decoder may have reduced it already
	if err := CheckSize(whole.Dx(), whole.Dy()); err != nil {
		return err
	}
	f.Width, f.Height = cmp.Or(f.Width, whole.Dx()), cmp.Or(f.Height, whole.Dy())
	source, box := image.Pt(f.Width, f.Height), whole
	if !p.Crop.Empty() {
		if !p.Crop.In(image.Rectangle{Max: source}) {
			return fmt.Errorf("the crop does not fit in %d×%d pixels", f.Width, f.Height)
		}
		inImage := func(at image.Point) image.Point {
			return image.Pt(at.X*whole.Dx()/f.Width, at.Y*whole.Dy()/f.Height)
		}
		f.Crop, box = p.Crop, image.Rectangle{Min: inImage(p.Crop.Min), Max: inImage(p.Crop.Max)}
	}
	size := p.Resized(f.Shown().Size(), source, f.Still)
	if err := CheckSize(size.X, size.Y); err != nil {
		return fmt.Errorf("once cropped and scaled, %w", err)
	}
	f.Preprocessed, f.swapped = true, false
	if box == whole && size == whole.Size() {
		return nil
	}

	if f.Alpha != nil {
		var alpha plugins.Image
		Resize(&alpha, &plugins.Image{Format: plugins.Grey, Width: whole.Dx(), Height: whole.Dy(), Pix: f.Alpha}, box, size)
		f.Alpha = alpha.Pix
	}
	Resize(&f.spare, &f.Image, box, size)
	f.Image, f.spare, f.swapped = f.spare, f.Image, true
	return nil
}
