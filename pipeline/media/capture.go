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

// A layout is the form in which a capture's back end hands over frames.
type layout int

const (
	layoutBGR  layout = iota
	layoutLuma        // the luma plane alone
	layoutI420        // the luma plane, then half as many rows of chroma
)

// A capture turns the frames of a file, stream or camera into upright images.
type capture struct {
	*gocv.VideoCapture
	layout      layout
	limited     bool        // luma runs from 16 to 235
	orientation int         // as in EXIF
	size        image.Point // of the last frame, as stored
	bgr         plugins.Image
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
		c.orientation = map[int]int{90: 6, 180: 3, 270: 8}[(clockwise%360+360)%360]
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
	var err error
	switch {
	case c.layout != layoutBGR:
		if err = c.decode(img, plugins.Grey); err == nil && c.limited {
			simd.ExpandLuma(img.Pix, img.Pix)
		}
	case colour:
		err = c.decode(img, plugins.BGR)
	default:
		if err = c.decode(&c.bgr, plugins.BGR); err == nil && c.bgr.Format == plugins.Grey {
			*img, c.bgr = c.bgr, *img
		} else if err == nil {
			err = toGrey(img, &c.bgr)
		}
	}
	if err != nil || c.orientation == 0 {
		return err
	}
	turned := view(img)
	defer turned.close()
	turned.orient(c.orientation)
	return turned.store(img)
}

// decode lets OpenCV write into img, expecting the size of the last frame.
func (c *capture) decode(img *plugins.Image, format plugins.PixelFormat) error {
	rows := c.size.Y
	if c.layout == layoutI420 {
		rows += rows / 2
	}
	img.Reset(format, max(c.size.X, 1), max(rows, 1))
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
	if c.layout == layoutI420 {
		img.Reset(format, img.Width, img.Height*2/3)
	}
	c.size = image.Pt(img.Width, img.Height)
	return checkSize(img.Width, img.Height)
}

func toGrey(dst, bgr *plugins.Image) error {
	dst.Reset(plugins.Grey, bgr.Width, bgr.Height)
	pixels := view(bgr)
	defer pixels.close()
	return pixels.into(dst, conversion(gocv.ColorBGRToGray))
}
