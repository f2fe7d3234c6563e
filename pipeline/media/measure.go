package media

import (
	"image"

	"streamcode/internal/scan"
)

// Geometry is how a picture's pixels are stored.
type Geometry struct {
	Stored      image.Point // the size
	Orientation int         // as in EXIF, from 1 to 8; decoding applies it
}

// Upright returns the size of the decoded picture.
func (g Geometry) Upright() image.Point {
	if transposes(g.Orientation) {
		return image.Pt(g.Stored.Y, g.Stored.X)
	}
	return g.Stored
}

// Measure reads the header in the content of a picture file.
func Measure(data []byte) (Geometry, error) {
	if len(data) == 0 {
		return Geometry{}, errEmpty
	}
	p := picture{data: data, format: scan.Detect(data)}
	err := p.readHeader()
	if p.Orientation < 1 || p.Orientation > 8 {
		p.Orientation = 1
	}
	return Geometry{image.Pt(p.Width, p.Height), p.Orientation}, err
}
