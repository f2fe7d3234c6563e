package media

import (
	"image"
	"io"

	"streamcode/internal/simd"
	"streamcode/pipeline/media/internal/av"
	"streamcode/plugins"
)

// A Sampling says how much chroma a raw frame has.
type Sampling av.Format

// The samplings.
const (
	Mono   = Sampling(av.Grey)
	YUV420 = Sampling(av.YUV420)
	YUV422 = Sampling(av.YUV422)
	YUV444 = Sampling(av.YUV444)
)

// Planar describes raw frames that hold a plane each of 8-bit Y, Cb and Cr.
type Planar struct {
	Sampling  Sampling
	Size      image.Point
	FullRange bool // rather than luma from 16 to 235
}

// A PlanarReader reads raw frames of one kind.
type PlanarReader struct {
	frame   av.Frame
	samples []uint8 // of frame
	colour  bool
}

// NewPlanarReader returns a reader, unless the frames are too large or too small.
func NewPlanarReader(p Planar, o Options) (*PlanarReader, error) {
	if err := checkSize(p.Size.X, p.Size.Y); err != nil {
		return nil, err
	}
	r := &PlanarReader{frame: av.Frame{Format: av.Format(p.Sampling), Size: p.Size, FullRange: p.FullRange}, colour: o.Colour}
	var err error
	if r.samples, err = r.frame.Allocate(); err != nil {
		return nil, err
	}
	return r, nil
}

// Read makes img of the next frame in src. It fails as io.ReadFull does.
func (r *PlanarReader) Read(img *plugins.Image, src io.Reader) error {
	if _, err := io.ReadFull(src, r.samples); err != nil {
		return err
	}
	return fromPlanes(img, &r.frame, r.colour)
}

// fromPlanes makes img of a frame, in one pass if that has 8-bit samples.
func fromPlanes(img *plugins.Image, f *av.Frame, colour bool) error {
	luma, stride := f.Luma()
	if luma == nil || colour && f.Format != av.Grey {
		pix, err := f.BGR(img.Pix)
		*img = plugins.Image{Format: plugins.BGR, Width: f.Size.X, Height: f.Size.Y, Pix: pix}
		if !colour {
			*img = *img.In(plugins.Grey, &plugins.Image{Pix: pix}) // each pixel is read before it is overwritten
		}
		return err
	}
	img.Reset(plugins.Grey, f.Size.X, f.Size.Y)
	for y := range img.Height {
		if to, from := img.Pix[y*img.Width:][:img.Width], luma[y*stride:]; f.FullRange {
			copy(to, from)
		} else {
			simd.ExpandLuma(to, from)
		}
	}
	return nil
}
