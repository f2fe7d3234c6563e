package media

import (
	"errors"
	"image"
	"io"
	"time"

	"gocv.io/x/gocv"

	"streamcode/internal/simd"
	"streamcode/plugins"
)

// Capture properties that GoCV does not name.
const (
	propOrientation     gocv.VideoCaptureProperties = 48
	propAutoOrientation gocv.VideoCaptureProperties = 49
)

// turns holds the rotation for an angle in degrees, clockwise.
var turns = map[int]gocv.RotateFlag{90: gocv.Rotate90Clockwise, 180: gocv.Rotate180Clockwise, 270: gocv.Rotate90CounterClockwise}

// A capture turns the frames of a file, stream or camera into upright images.
type capture struct {
	*gocv.VideoCapture
	luma      bool        // the back end hands over the luma plane, and not BGR
	limited   bool        // luma runs from 16 to 235
	clockwise int         // the degrees by which frames are to be turned
	size      image.Point // of the last frame, as stored

	bgr, stored plugins.Image // on the way to grey, and to upright
}

// openCapture opens uri with a back end and pairs of property and value.
func openCapture(uri string, api gocv.VideoCaptureAPI, params ...gocv.VideoCaptureProperties) (*capture, error) {
	var vc *gocv.VideoCapture
	var err error
	if len(params) == 0 {
		vc, err = gocv.VideoCaptureFileWithAPI(uri, api)
	} else {
		vc, err = gocv.VideoCaptureFileWithAPIParams(uri, api, params)
	}
	if err != nil { // which holds the URI, password and all
		vc.Close()
		return nil, errors.New("the video cannot be opened: it is damaged, cut short, or has no picture in a supported codec")
	}
	c := &capture{VideoCapture: vc}
	if api == gocv.VideoCaptureFFmpeg {
		// Versions differ in whether and which way they turn, so none may.
		c.Set(propAutoOrientation, 0)
		clockwise := int(c.Get(propOrientation))
		if openCVBefore(7) {
			clockwise = -clockwise
		}
		c.clockwise = (clockwise%360 + 360) % 360
	}
	c.size = image.Pt(int(c.Get(gocv.VideoCaptureFrameWidth)), int(c.Get(gocv.VideoCaptureFrameHeight)))
	return c, nil
}

// position returns the last frame's time stamp, which may be zero or negative
// where the back end has none.
func (c *capture) position() time.Duration {
	return time.Duration(c.Get(gocv.VideoCapturePosMsec) * float64(time.Millisecond)).Round(time.Microsecond)
}

// read decodes the next frame into img. It returns io.EOF if there is none,
// which OpenCV reports alike for the end, a time-out and damaged data.
func (c *capture) read(img *plugins.Image, colour bool) error {
	turn, turned := turns[c.clockwise]
	if !turned {
		return c.readAsStored(img, colour)
	}
	if err := c.readAsStored(&c.stored, colour); err != nil {
		return err
	}
	if img.Reset(c.stored.Format, c.size.Y, c.size.X); turn == gocv.Rotate180Clockwise {
		img.Width, img.Height = c.size.X, c.size.Y
	}
	pixels := view(&c.stored)
	defer pixels.close()
	return pixels.into(img, func(src gocv.Mat, dst *gocv.Mat) error { return gocv.Rotate(src, dst, turn) })
}

func (c *capture) readAsStored(img *plugins.Image, colour bool) error {
	switch {
	case c.luma:
		err := c.decode(img, plugins.Grey)
		if err == nil && c.limited {
			simd.ExpandLuma(img.Pix, img.Pix)
		}
		return err
	case colour:
		return c.decode(img, plugins.BGR)
	}
	if err := c.decode(&c.bgr, plugins.BGR); err != nil {
		return err
	}
	return toGrey(img, &c.bgr)
}

// decode lets OpenCV write into img, expecting the size of the last frame.
func (c *capture) decode(img *plugins.Image, format plugins.PixelFormat) error {
	img.Reset(format, max(c.size.X, 1), max(c.size.Y, 1))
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
	return checkSize(img.Width, img.Height)
}

func toGrey(dst, src *plugins.Image) error {
	dst.Reset(plugins.Grey, src.Width, src.Height)
	if src.Format == plugins.Grey {
		copy(dst.Pix, src.Pix)
		return nil
	}
	pixels := view(src)
	defer pixels.close()
	return pixels.into(dst, conversion(gocv.ColorBGRToGray))
}
