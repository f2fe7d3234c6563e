package media

import (
	"image"
	"io"

	"streamcode/pipeline"
	"streamcode/pipeline/media/internal/av"
	"streamcode/plugins"
)

// Planar describes raw frames, whose planes follow each other without padding.
type Planar struct {
	Format      string // as FFmpeg names it, such as "yuv420p"
	Size        image.Point
	FullRange   bool    // rather than luma from 16 to 235
	PixelAspect float64 // a pixel's width over its height; 0 if unknown
	Interlaced  bool
}

// A PlanarReader reads raw frames of one kind.
type PlanarReader struct {
	frame     *av.Frame
	samples   []uint8 // of frame
	converter converter
}

// NewPlanarReader returns a reader, which the caller closes.
func NewPlanarReader(p Planar, o Options) (*PlanarReader, error) {
	if err := pipeline.CheckSize(p.Size.X, p.Size.Y); err != nil {
		return nil, err
	}
	frame, samples, err := av.NewFrame(p.Format, p.Size)
	if err != nil {
		return nil, err
	}
	frame.FullRange, frame.PixelAspect, frame.Interlaced = p.FullRange, p.PixelAspect, p.Interlaced
	return &PlanarReader{frame, samples, converter{colour: o.Colour}}, nil
}

// Read makes img of the next frame in src. It fails as io.ReadFull does.
func (r *PlanarReader) Read(img *plugins.Image, src io.Reader) error {
	if _, err := io.ReadFull(src, r.samples); err != nil {
		return err
	}
	return r.converter.convert(img, r.frame)
}

// Close releases the reader.
func (r *PlanarReader) Close() { r.converter.close() }
