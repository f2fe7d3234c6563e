package media

import (
	"cmp"
	"errors"
	"image"

	"gocv.io/x/gocv"

	"streamcode/pipeline"
	"streamcode/plugins"
)

// view returns a raster that shares img's pixels. OpenCV writes straight into
// them when a result has the same size and type. The caller closes it.
func view(img *plugins.Image) raster {
	return wrap(image.Pt(img.Width, img.Height), matType(gocv.MatTypeCV8U, img.Format.Channels()), img.Pix)
}

// wrap is like view for samples of any type.
func wrap(size image.Point, kind gocv.MatType, samples []byte) raster {
	mat, err := gocv.NewMatFromBytes(size.Y, size.X, kind, samples)
	if err != nil {
		mat = gocv.NewMat()
	}
	return raster{mat, err}
}

func matType(depth gocv.MatType, channels int) gocv.MatType {
	return depth + gocv.MatType(channels-1)*gocv.MatChannels2
}

// A raster owns a Mat and changes it step by step. After an error, further
// steps do nothing.
type raster struct {
	gocv.Mat
	err error
}

// A step is an operation of OpenCV's.
type step func(src gocv.Mat, dst *gocv.Mat) error

func (r *raster) close() { r.Close() }

// release hands the Mat over to the caller, or closes it after an error.
func (r *raster) release() (gocv.Mat, error) {
	if r.err != nil {
		r.close()
	}
	return r.Mat, r.err
}

func (r *raster) size() image.Point { return image.Pt(r.Cols(), r.Rows()) }

func (r *raster) depth() gocv.MatType { return r.Type() % gocv.MatChannels2 }

// apply replaces the pixels by the result of step.
func (r *raster) apply(step step) {
	if r.err != nil {
		return
	}
	dst := gocv.NewMat()
	r.err = step(r.Mat, &dst)
	r.Close()
	r.Mat = dst
}

func (r *raster) convert(code gocv.ColorConversionCode) { r.apply(conversion(code)) }

func conversion(code gocv.ColorConversionCode) step {
	return func(src gocv.Mat, dst *gocv.Mat) error { return gocv.CvtColor(src, dst, code) }
}

// into puts the result of step straight in img, which has its size and format.
func (r *raster) into(img *plugins.Image, step step) error {
	dst := view(img)
	defer dst.close()
	if err := cmp.Or(r.err, dst.err); err != nil {
		return err
	}
	return step(r.Mat, &dst.Mat)
}

// scale multiplies the samples by factor and rounds them to 8 bits.
func (r *raster) scale(factor float32) {
	r.apply(func(src gocv.Mat, dst *gocv.Mat) error {
		return src.ConvertToWithParams(dst, gocv.MatTypeCV8U, factor, 0)
	})
}

func (r *raster) keepChannel(channel int) {
	r.apply(func(src gocv.Mat, dst *gocv.Mat) error { return gocv.ExtractChannel(src, dst, channel) })
}

// resize applies pipeline.Resize to 8-bit grey or BGR pixels.
func (r *raster) resize(size image.Point) {
	if r.err != nil || size == r.size() {
		return
	}
	var from, to plugins.Image
	if from, r.err = r.image(); r.err == nil {
		pipeline.Resize(&to, &from, image.Rectangle{Max: r.size()}, size)
		r.close()
		*r = view(&to)
	}
}

// orient turns pixels that are stored with an EXIF orientation upright.
func (r *raster) orient(orientation int) {
	if transposes(orientation) {
		r.apply(gocv.Transpose)
	}
	const vertical, horizontal, both = 0, 1, -1
	flips := map[int]int{2: horizontal, 3: both, 4: vertical, 6: horizontal, 7: both, 8: vertical}
	if flip, ok := flips[orientation]; ok {
		r.apply(func(src gocv.Mat, dst *gocv.Mat) error { return gocv.Flip(src, dst, flip) })
	}
}

// transposes reports whether an EXIF orientation swaps width and height.
func transposes(orientation int) bool { return orientation >= 5 && orientation <= 8 }

// image returns 8-bit grey or BGR pixels as an image that shares their memory.
func (r *raster) image() (plugins.Image, error) {
	if r.err != nil {
		return plugins.Image{}, r.err
	}
	pix, err := r.DataPtrUint8()
	img := plugins.Image{Format: plugins.Grey, Width: r.Cols(), Height: r.Rows(), Pix: pix}
	if r.Channels() == 3 {
		img.Format = plugins.BGR
	}
	if err == nil && len(pix) != img.Height*img.Stride() {
		err = errors.New("the layout of its pixels is not supported")
	}
	return img, err
}

// store copies 8-bit grey or BGR pixels to img.
func (r *raster) store(img *plugins.Image) error {
	shared, err := r.image()
	if err == nil {
		img.Reset(shared.Format, shared.Width, shared.Height)
		copy(img.Pix, shared.Pix)
	}
	return err
}
