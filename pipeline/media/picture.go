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
	p := picture{data: data, format: scan.Detect(data), colour: o.Colour}
	if err := p.readHeader(); err != nil {
		return err
	}
	if err := checkSize(p.Width, p.Height); err != nil {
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
	p.toEightBits(&pixels, o.Bits)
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
// delivered, or nil if all is opaque.
func (p *picture) splitAlpha(pixels *raster) ([]uint8, error) {
	channels := pixels.Channels()
	if channels%2 == 1 {
		return nil, nil
	}
	alpha := raster{Mat: gocv.NewMat()}
	defer alpha.close()
	alpha.err = gocv.ExtractChannel(pixels.Mat, &alpha.Mat, channels-1)
	if channels == 2 {
		pixels.keepChannel(0)
	} else {
		pixels.convert(gocv.ColorBGRAToBGR)
	}
	if !p.Alpha {
		return nil, nil // padding, or a channel with another use
	}
	p.toEightBits(&alpha, 0)
	var opacity plugins.Image
	if err := p.deliver(&alpha, &opacity); err != nil || bytes.Count(opacity.Pix, []byte{0xff}) == len(opacity.Pix) {
		return nil, err
	}
	return opacity.Pix, nil
}

// toEightBits maps black to 0 and white to 255. White follows from the depth,
// and never from the brightest pixel, so contrast is not stretched.
func (p *picture) toEightBits(r *raster, bits int) {
	if r.err != nil {
		return
	}
	switch depth := r.depth(); {
	case p.White != 0:
		r.scale(255 / float32(p.White))
	case depth == gocv.MatTypeCV8U:
	case depth == gocv.MatTypeCV16U:
		if p.Bits != 0 {
			bits = p.Bits
		} else if bits <= 0 {
			bits = 12
		}
		// Dividing white by 16 rounds to 4096, so one level too many is allowed.
		if bits > 16 || brightest(r) > float32(int(1)<<bits) {
			bits = 16 // the samples were scaled up to fill the word
		}
		r.scale(255 / float32(int(1)<<bits-1))
	case (depth == gocv.MatTypeCV32F || depth == gocv.MatTypeCV64F) && brightest(r) < 2:
		r.scale(255)
	default:
		r.err = errors.New("signed or 32-bit samples, and floating-point ones beyond 0 to 1, have no known white: export it with 8 or 16 bits")
	}
}

func brightest(r *raster) float32 {
	samples := r.Reshape(1, 0)
	defer samples.Close()
	_, highest, _, _ := gocv.MinMaxLoc(samples)
	return highest
}
