// Package media reads and writes pictures and videos. It is the one reading
// path of every command, and the only package that uses OpenCV, FFmpeg and libheif.
//
// Frames come out upright, with 8 bits a sample over the full range, whatever
// the file holds and on every OpenCV from 4.6 to 4.13. Errors about a file do
// not repeat its name.
//
// Build with -tags gocv_specific_modules,gocv_videoio.
package media

import (
	"fmt"

	"streamcode/plugins"
)

// Options say how frames are to be delivered.
type Options struct {
	// Colour asks for plugins.BGR, though a grey file may stay plugins.Grey.
	// Otherwise every frame is plugins.Grey.
	Colour bool

	// Bits is the depth of the data in 16-bit files that declare none.
	// If 0, it is 12 when no value exceeds 4096, and otherwise 16.
	Bits int

	// MaxSide, if positive, is the longer side to which larger still pictures
	// are reduced. The shorter side never drops below a block.
	MaxSide int
}

// Limits on input, checked before memory is spent.
const (
	MaxPixels       = 1 << 28 // in a picture or frame: 268 megapixels
	MaxPictureBytes = 1 << 30 // in a picture's file
)

// checkSize refuses what is too large to decode or too small to label.
func checkSize(width, height int) error {
	switch {
	case min(width, height) < plugins.BlockSize:
		return fmt.Errorf("%d×%d pixels is smaller than a block of %d×%[3]d", width, height, plugins.BlockSize)
	case width > MaxPixels/height:
		return fmt.Errorf("%d×%d pixels is over the limit of %d megapixels", width, height, MaxPixels/1_000_000)
	}
	return nil
}
