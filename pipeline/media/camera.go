package media

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strconv"

	"gocv.io/x/gocv"

	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// maxBadBuffers is how many reads in a row may fail before the camera has.
const maxBadBuffers = 100

// CameraSettings are asked of a local camera, which picks the nearest that it has.
type CameraSettings struct {
	Size                           image.Point // zero leaves the camera's own
	Rate                           float64     // likewise
	MJPG                           bool        // without which USB carries few large frames
	LockExposure, LockWhiteBalance bool
}

// A Camera reads a local camera. It may be opened again after Close, and then
// locks its controls at the values that they had before.
type Camera struct {
	path     string
	settings CameraSettings
	colour   bool
	controls []control
	capture  *capture
	warn     func(string)
	jpeg     bool          // the capture hands over JPEG files
	frames   int           // since it was opened
	bgr      plugins.Image // on the way to grey
}

// NewCamera returns the camera with a number, such as "0", or a device's path.
// It tells warn of settings that the camera refuses.
func NewCamera(path string, s CameraSettings, o Options, warn func(string)) *Camera {
	c := &Camera{path: path, settings: s, colour: o.Colour, warn: warn}
	if s.LockExposure {
		c.controls = append(c.controls, exposureControl())
	}
	if s.LockWhiteBalance {
		c.controls = append(c.controls, whiteBalanceControl())
	}
	return c
}

// Open starts the camera. If it succeeds, the caller closes the camera.
func (c *Camera) Open() error {
	opened, err := openDevice(c.path)
	if err == nil {
		c.configure(opened)
	}
	return err
}

func (c *Camera) configure(opened *capture) {
	const mjpg = 'M' | 'J'<<8 | 'P'<<16 | 'G'<<24
	c.capture, c.frames = opened, 0
	s := c.settings
	if s.MJPG { // first, as the format decides which sizes and rates there are
		c.capture.Set(gocv.VideoCaptureFOURCC, mjpg)
	}
	if s.Size != (image.Point{}) {
		c.capture.Set(gocv.VideoCaptureFrameWidth, float64(s.Size.X))
		c.capture.Set(gocv.VideoCaptureFrameHeight, float64(s.Size.Y))
	}
	if s.Rate > 0 {
		c.capture.Set(gocv.VideoCaptureFPS, s.Rate)
	}
	// If OpenCV decodes a JPEG itself and fails, it gives the last picture again.
	c.jpeg = runtime.GOOS == "linux" && c.capture.Get(gocv.VideoCaptureFOURCC) == mjpg
	if c.jpeg {
		c.capture.Set(gocv.VideoCaptureConvertRGB, 0)
	}
	for i := range c.controls {
		k := &c.controls[i]
		k.before, k.frames = c.capture.Get(k.mode), 0
		if k.locked {
			k.hold(c.capture)
		}
	}
}

func openDevice(path string) (*capture, error) {
	if number, err := strconv.Atoi(path); err == nil {
		if runtime.GOOS != "linux" {
			return orBusy(newCapture(gocv.VideoCaptureDevice(number)))
		}
		path = fmt.Sprint("/dev/video", number)
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0) // since OpenCV gives no cause
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no camera is connected at %s", path)
	} else if err != nil {
		return nil, scan.Cause(err)
	}
	file.Close()
	return orBusy(newCapture(gocv.VideoCaptureFileWithAPI(path, gocv.VideoCaptureV4L2)))
}

func orBusy(c *capture) (*capture, error) {
	if c == nil {
		return nil, errors.New("the camera cannot be opened: it is in use, or gives no video")
	}
	return c, nil
}

// Read waits for the next good frame. It returns how many it passed over: empty
// or damaged ones, and those taken while a control was being locked.
func (c *Camera) Read(ctx context.Context, img *plugins.Image) (skipped int, err error) {
	bgr := img
	if !c.colour {
		bgr = &c.bgr
	}
	for bad := 0; ctx.Err() == nil; skipped++ {
		err := c.readBGR(bgr)
		if errors.Is(err, io.EOF) {
			bad++
			if bad == maxBadBuffers {
				return 0, errors.New("the camera gives no picture: it is unplugged, or its frames are empty or damaged")
			}
			continue
		}
		if err != nil {
			return 0, err
		}
		bad = 0
		c.frames++
		if want := c.settings.Size; c.frames == 1 && want != (image.Point{}) && want != image.Pt(bgr.Width, bgr.Height) {
			c.warn(fmt.Sprintf("the camera gives %d×%d pixels, not %d×%d", bgr.Width, bgr.Height, want.X, want.Y))
		}
		if c.frames > settlingFrames && c.lockControls(bgr) {
			continue
		}
		if !c.colour {
			moveToGrey(img, bgr)
		}
		return skipped, nil
	}
	return 0, ctx.Err()
}

// readBGR reads one buffer, and returns io.EOF if that holds no picture.
func (c *Camera) readBGR(img *plugins.Image) error {
	if !c.jpeg {
		return c.capture.readBGR(img)
	}
	buffer := gocv.NewMat()
	defer buffer.Close()
	if !c.capture.Read(&buffer) || buffer.Empty() {
		return io.EOF
	}
	data, err := buffer.DataPtrUint8()
	if err != nil {
		return err
	}
	mat, _ := gocv.IMDecode(data, gocv.IMReadColor) // GoCV's error may be another thread's
	decoded := raster{Mat: mat}
	defer decoded.close()
	if decoded.Empty() {
		return io.EOF
	}
	return cmp.Or(pipeline.CheckSize(decoded.Cols(), decoded.Rows()), decoded.store(img))
}

// lockControls works on the first control that is still to be locked, and reports whether there was one.
func (c *Camera) lockControls(img *plugins.Image) bool {
	for i := range c.controls {
		k := &c.controls[i]
		if k.locked || k.failed {
			continue
		}
		k.adjust(c.capture, img)
		if k.failed {
			c.warn("the camera cannot hold its present " + k.name + ", which stays automatic")
		}
		return true
	}
	return false
}

// Close gives the camera back its automatic controls, and releases it.
func (c *Camera) Close() {
	for _, k := range c.controls {
		k.release(c.capture)
	}
	c.capture.Close()
}
