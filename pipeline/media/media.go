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
	"streamcode/models"
	"streamcode/pipeline"
)

// Options say how frames are to be delivered.
type Options struct {
	// Colour asks for plugins.BGR, though a grey file may stay plugins.Grey.
	// Otherwise every frame is plugins.Grey.
	Colour bool

	// Bits is the depth of the data in 16-bit files that declare none.
	// If 0, it is 12 when no value exceeds 4096, and otherwise 16.
	Bits int

	// Preprocessing is what will be done to the frames. A picture that is going
	// to be reduced is delivered so, which saves time and memory.
	Preprocessing models.Preprocessing
}

// Limits on input, checked before memory is spent.
const (
	MaxPixels       = pipeline.MaxPixels // in a picture or frame
	MaxPictureBytes = 1 << 30            // in a picture's file
)

var checkSize = pipeline.CheckSize
