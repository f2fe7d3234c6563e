package media

import (
	"image"
	"io"

	"gocv.io/x/gocv"

	"streamcode/pipeline"
	"streamcode/plugins"
)

// A device is the part of gocv.VideoCapture that is used.
type device interface {
	Get(gocv.VideoCaptureProperties) float64
	Set(gocv.VideoCaptureProperties, float64)
	Read(*gocv.Mat) bool
	Close() error
}

// A capture reads the frames of a file or a camera through OpenCV, as they are stored.
type capture struct {
	device
	size image.Point   // of the last frame
	bgr  plugins.Image // on the way to grey
}

// newCapture takes the results of one of GoCV's opening functions, and returns nil if that failed.
func newCapture(vc *gocv.VideoCapture, err error) *capture {
	if err != nil {
		vc.Close()
		return nil
	}
	const autoOrientation = 49 // versions differ in whether and which way they turn a frame
	vc.Set(autoOrientation, 0)
	return &capture{device: vc}
}

// read decodes the next frame into img. It returns io.EOF if there is none,
// which OpenCV reports alike for the end, a time-out and damaged data.
func (c *capture) read(img *plugins.Image, colour bool) error {
	if colour {
		return c.readBGR(img)
	}
	if err := c.readBGR(&c.bgr); err != nil {
		return err
	}
	moveToGrey(img, &c.bgr)
	return nil
}

// moveToGrey makes dst a grey version of src, whose pixels it may take.
func moveToGrey(dst, src *plugins.Image) {
	if src.Format == plugins.Grey {
		*dst, *src = *src, *dst
		return
	}
	src.In(plugins.Grey, dst)
}

// readBGR lets OpenCV write straight into img if the frame has the size of the last one.
func (c *capture) readBGR(img *plugins.Image) error {
	img.Reset(plugins.BGR, max(c.size.X, 1), max(c.size.Y, 1))
	frame := view(img)
	defer frame.close()
	if !c.Read(&frame.Mat) || frame.Empty() {
		return io.EOF
	}
	if pix, err := frame.DataPtrUint8(); err != nil || &pix[0] != &img.Pix[0] { // it did not fit
		if err := frame.store(img); err != nil {
			return err
		}
	}
	c.size = image.Pt(img.Width, img.Height)
	return pipeline.CheckSize(img.Width, img.Height)
}
