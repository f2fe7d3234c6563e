package folder

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/train"
)

// A mask is a PNG whose values are labels, and so must not be converted as a picture's are.
type mask struct {
	image.Image
	path string
}

func readMask(path string) (*mask, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && size.Width*size.Height > media.MaxPixels {
		return nil, fmt.Errorf("the mask %s has more than the limit of %d pixels", path, media.MaxPixels)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the mask %s: %w", path, err)
	}
	return &mask{decoded, path}, nil
}

// marked reports whether a pixel is neither black nor transparent.
func (m *mask) marked(x, y int) bool {
	r, g, b, _ := m.At(x, y).RGBA()
	return r|g|b != 0
}

// coloured is the value of a pixel that has a colour in place of a number.
const coloured = -1

// value returns a pixel's grey level or palette index.
func (m *mask) value(x, y int) int {
	switch img := m.Image.(type) {
	case *image.Paletted:
		return int(img.ColorIndexAt(x, y))
	case *image.Gray:
		return int(img.GrayAt(x, y).Y)
	case *image.Gray16:
		return int(img.Gray16At(x, y).Y)
	}
	r, g, b, _ := m.At(x, y).RGBA()
	if r != g || g != b {
		return coloured
	}
	return int(r >> 8)
}

// apply clears the pixels of p's mask that are not chosen. p was made
// of the frame f, which says how it lies in its source.
func (m *mask) apply(p *train.Picture, f *pipeline.Frame, chosen func(x, y int) bool) error {
	if size := m.Bounds().Size(); size != image.Pt(f.Width, f.Height) {
		return fmt.Errorf("it is %d×%d pixels, and its mask %s is %d×%d", f.Width, f.Height, m.path, size.X, size.Y)
	}
	w, h, shown := p.Image.Width, p.Image.Height, f.Shown()
	if p.Mask == nil {
		p.Mask = slices.Repeat([]uint8{1}, w*h)
	}
	for y := range h {
		for x := range w {
			if !chosen(shown.Min.X+(2*x+1)*shown.Dx()/(2*w), shown.Min.Y+(2*y+1)*shown.Dy()/(2*h)) {
				p.Mask[y*w+x] = 0
			}
		}
	}
	return nil
}
