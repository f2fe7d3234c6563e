// Package media reads and writes pictures and videos. It is the one reading
// path of every command, and the only package that uses OpenCV, FFmpeg, libheif
// and Little CMS.
//
// Frames come out upright, in sRGB, with 8 bits a sample over the full range, whatever
// the file holds and on every OpenCV from 4.6 to 4.13. Errors about a file do
// not repeat its name.
//
// A video is opened by FFmpeg's libraries, which tell what it declares: range,
// matrix, transfer curve, interlacing, pixel shape and orientation. route.go then
// gives an ordinary file to OpenCV. FFmpeg decodes any other, and convert.go makes
// an image of each frame by those facts. Cameras' streams and raw frames go
// through convert.go too.
//
// Importing the package changes nothing in the process; see [ConfigureProcess].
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

	// Stride, if above 1, asks a Video for only the frames whose Index it divides.
	// The others are decoded, but not converted to pixels.
	Stride int

	// KeepFile asks for Frame.File.
	KeepFile bool
}

// Limits on input, checked before memory is spent.
const (
	MaxPixels       = pipeline.MaxPixels // in a picture or frame
	MaxPictureBytes = 1 << 30            // in a picture's file
)
