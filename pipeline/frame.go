package pipeline

import (
	"cmp"
	"image"
	"time"

	"streamcode/plugins"
)

// A Frame is a picture, or one frame of a video. The pipeline recycles frames:
// a Source gets one whose fields are zero but for the memory of Image.
type Frame struct {
	Source string        // the file or stream, as shown to the user
	Index  int           // counted from 0 within the source
	Time   time.Duration // since the source began
	Rate   float64       // the nominal frames a second of its video, or 0
	Still  bool          // a picture, and no part of a video
	Image  plugins.Image
	Alpha  []uint8 // opacity, one byte a pixel; nil if the frame is opaque
	File   []byte  // the content of a picture's file, if its reader was asked for it; never reused

	Width, Height int             // of the source, before any crop or reduction
	Crop          image.Rectangle // the part of the source that Image shows; empty for all of it
	Preprocessed  bool            // Image is as the model is to see it

	// Only a live source sets these. Index counts the frames that it dropped too.
	Captured time.Time // when the frame arrived
	Dropped  int       // the frames so far that gave way to a newer one
	Event    string    // Outage, Dark or Frozen, with Err saying why; no failure
	Repeated bool      // the source is frozen, and this is the picture that it repeats

	// Load, if set, fills in the pixels. The pipeline calls it on a worker,
	// so that pictures are decoded on all cores. Its error becomes Err.
	Load func(*Frame) error

	// Err says why there are no pixels. It fails this frame and not the run.
	Err error

	reserve func(pixels int) // set within a run
	swapped bool             // Preprocess has made a new Image
	spare   plugins.Image    // the pixels before Preprocess, or the memory for those after it
}

// The events of a live source.
const (
	Outage = "outage" // no frames arrive; this lasts until the source's next frame
	Dark   = "dark"   // this frame shows nothing
	Frozen = "frozen" // the source repeats one picture; this lasts while its frames are Repeated
)

// Reserve waits until the run has room for a picture of so many pixels.
// Load calls it once it knows the size, and before it spends the memory.
func (f *Frame) Reserve(pixels int) {
	if f.reserve != nil {
		f.reserve(pixels)
	}
}

// Shown returns the part of the source that Image shows.
func (f *Frame) Shown() image.Rectangle {
	return cmp.Or(f.Crop, image.Rect(0, 0, f.Width, f.Height), image.Rect(0, 0, f.Image.Width, f.Image.Height))
}

// InSource maps a box in Image to the pixels of the source.
func (f *Frame) InSource(b image.Rectangle) image.Rectangle {
	s, w, h := f.Shown().Size(), f.Image.Width, f.Image.Height
	return image.Rect(b.Min.X*s.X/w, b.Min.Y*s.Y/h, (b.Max.X*s.X+w-1)/w, (b.Max.Y*s.Y+h-1)/h).Add(f.Crop.Min)
}

// Original returns the pixels as they were decoded, before Preprocess cropped or resized them.
func (f *Frame) Original() *plugins.Image {
	if f.swapped {
		return &f.spare
	}
	return &f.Image
}

// Live reports whether f comes from a live source.
func (f *Frame) Live() bool { return !f.Captured.IsZero() }

// Then adds a step to f.Load.
func (f *Frame) Then(step func(*Frame) error) {
	first := f.Load
	f.Load = func(f *Frame) error {
		if first != nil {
			if err := first(f); err != nil {
				return err
			}
		}
		return step(f)
	}
}

// Recycle clears f but for the memory of its pixels.
func (f *Frame) Recycle() {
	larger, smaller := f.Image.Pix, f.spare.Pix
	if cap(smaller) > cap(larger) {
		larger, smaller = smaller, larger
	}
	*f = Frame{Image: plugins.Image{Pix: larger[:0]}, spare: plugins.Image{Pix: smaller[:0]}}
}
