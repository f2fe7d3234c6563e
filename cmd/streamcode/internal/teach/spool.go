package teach

import (
	"bytes"
	"image"
	"io"
	"os"

	"streamcode/plugins"
)

// A spooledImage keeps its pixels in a nameless temporary file. Examples are
// many and large, and training reads parts of them far faster than it could decode them.
// The garbage collector closes the file, when no step of the history needs it.
type spooledImage struct {
	format plugins.PixelFormat
	width  int
	pixels io.ReaderAt
}

// spool takes the pixels of img. They stay in memory if the file cannot be written.
func spool(img plugins.Image) spooledImage {
	s := spooledImage{format: img.Format, width: img.Width, pixels: bytes.NewReader(img.Pix)}
	file, err := os.CreateTemp("", "streamcode-frame")
	if err != nil {
		return s
	}
	_ = os.Remove(file.Name()) // it stays open
	if _, err := file.Write(img.Pix); err != nil {
		file.Close()
		return s
	}
	s.pixels = file
	return s
}

// read returns a copy of the pixels within a box.
func (s spooledImage) read(box image.Rectangle) (plugins.Image, error) {
	var part plugins.Image
	part.Reset(s.format, box.Dx(), box.Dy())
	for y := range part.Height {
		row := part.Pix[y*part.Stride():][:part.Stride()]
		offset := ((box.Min.Y+y)*s.width + box.Min.X) * s.format.Channels()
		if _, err := s.pixels.ReadAt(row, int64(offset)); err != nil {
			return plugins.Image{}, err
		}
	}
	return part, nil
}
