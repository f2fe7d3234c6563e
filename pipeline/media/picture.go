package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"

	"gocv.io/x/gocv"
	"golang.org/x/sync/semaphore"

	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/pipeline/media/internal/header"
	"streamcode/plugins"
)

// budgetPixels bounds the pixels that all goroutines are decoding at one time.
// A larger picture is decoded alone.
const budgetPixels = 1 << 27

var budget = semaphore.NewWeighted(budgetPixels)

var errEmpty = errors.New("the file is empty")

// ReadPicture decodes a picture file as DecodePicture does.
func ReadPicture(path string, o Options, f *pipeline.Frame) error {
	data, err := ReadPictureFile(path)
	if err != nil {
		return err
	}
	return DecodePicture(data, o, f)
}

// ReadPictureFile returns the content of a file, if that is a picture that can be decoded.
func ReadPictureFile(path string) ([]byte, error) {
	file, size, err := openSized(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, min(size, scan.HeadSize))
	if _, err := io.ReadFull(file, head); err != nil {
		return nil, scan.Cause(err)
	}
	switch format := scan.Identify(path, head); {
	case format.Kind != scan.Picture, format.Name != "" && decoders[format.Name] == nil:
		return nil, format.Unsupported()
	case size > MaxPictureBytes:
		return nil, fmt.Errorf("the file is over the limit of %d MiB for a picture", MaxPictureBytes>>20)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data[copy(data, head):]); err != nil {
		return nil, scan.Cause(err)
	}
	return data, nil
}

// DecodePicture fills in f's Image, Alpha, Width, Height and Still from the
// content of a picture file, reusing the memory of Image. It may be called
// from many goroutines, and waits while they are decoding too many pixels.
func DecodePicture(data []byte, o Options, f *pipeline.Frame) error {
	if len(data) == 0 {
		return errEmpty
	}
	if o.KeepFile {
		f.File = data
	}
	p := picture{data: data, format: scan.Detect(data), colour: o.Colour}
	if err := p.readHeader(); err != nil {
		return err
	}
	if err := pipeline.CheckSize(p.Width, p.Height); err != nil {
		return err
	}
	p.target = image.Pt(p.Width, p.Height)
	if resized := o.Preprocessing.Resized(p.target, p.target, true); resized.X < p.Width && o.Preprocessing.Crop.Empty() {
		p.target = image.Pt(max(resized.X, 1), max(resized.Y, 1))
	}
	f.Reserve(p.target.X * p.target.Y)
	weight := int64(min(p.Width*p.Height, budgetPixels))
	if err := budget.Acquire(context.Background(), weight); err != nil {
		return err
	}
	defer budget.Release(weight)

	mat, err := decoders[p.format.Name](&p)
	if err != nil {
		return err
	}
	pixels := raster{Mat: mat}
	defer pixels.close()
	if f.Alpha, err = p.splitAlpha(&pixels); err != nil {
		return err
	}
	p.develop(&pixels, o.Bits)
	if !o.Colour && pixels.Channels() == 3 {
		pixels.convert(gocv.ColorBGRToGray)
	}
	f.Still, f.Width, f.Height = true, p.Width, p.Height
	if transposes(p.Orientation) {
		f.Width, f.Height = p.Height, p.Width
	}
	return p.deliver(&pixels, &f.Image)
}

// A picture is a file on its way to becoming a frame.
type picture struct {
	header.Picture
	data   []byte
	format scan.Format
	colour bool
	target image.Point // the size to deliver, before Orientation is applied

	hasData []uint8 // if the file marks pixels as having no data: 0 for those, and 255 for the rest
}

func (p *picture) readHeader() (err error) {
	if p.format.Name == scan.HEIC || p.format.Name == scan.AVIF {
		p.Picture, err = heifHeader(p)
	} else {
		p.Picture, err = header.Parse(p.format, p.data)
	}
	return err
}

func (p *picture) errDamaged() error {
	if p.Cut {
		return fmt.Errorf("the %s ends before its last row", p.format.Name)
	}
	return fmt.Errorf("the %s is damaged, cut short or of an unsupported kind", p.format.Name)
}

func (p *picture) deliver(r *raster, img *plugins.Image) error {
	r.resize(p.target)
	r.orient(p.Orientation)
	return r.store(img)
}

// splitAlpha takes the alpha channel out of pixels. It returns the opacity as
// delivered, or nil if all is opaque. A pixel with no data is transparent.
func (p *picture) splitAlpha(pixels *raster) ([]uint8, error) {
	alpha := raster{Mat: gocv.NewMat()}
	defer alpha.close()
	channels := pixels.Channels()
	if channels%2 == 0 && p.Alpha { // or else it is padding, or has another use
		alpha.err = gocv.ExtractChannel(pixels.Mat, &alpha.Mat, channels-1)
		alpha.toEightBits(p.white(&alpha, 0))
	}
	switch channels {
	case 2:
		pixels.keepChannel(0)
	case 4:
		pixels.convert(gocv.ColorBGRAToBGR)
	}
	if p.hasData != nil {
		hasData := wrap(pixels.size(), gocv.MatTypeCV8UC1, p.hasData)
		defer hasData.close()
		alpha.apply(func(src gocv.Mat, dst *gocv.Mat) error {
			if src.Empty() {
				return hasData.CopyTo(dst)
			}
			return gocv.Min(src, hasData.Mat, dst)
		})
	}
	if alpha.Empty() {
		return nil, alpha.err
	}
	var opacity plugins.Image
	if err := p.deliver(&alpha, &opacity); err != nil || bytes.Count(opacity.Pix, []byte{0xff}) == len(opacity.Pix) {
		return nil, err
	}
	return opacity.Pix, nil
}
