package media

import (
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"runtime"
	"strconv"

	"gocv.io/x/gocv"

	"streamcode/internal/scan"
	"streamcode/plugins"
)

// settlingFrames is how long a camera's automatic controls run before they are locked.
const settlingFrames = 30

// CameraSettings are asked of a local camera, which picks the nearest that it has.
type CameraSettings struct {
	Size                           image.Point // zero leaves the camera's own
	Rate                           float64     // likewise
	MJPG                           bool        // without which USB carries few large frames
	LockExposure, LockWhiteBalance bool
}

// A control is a setting that a camera can adjust by itself.
type control struct {
	name         string
	mode, value  gocv.VideoCaptureProperties
	manual       float64 // the mode that locks it, in Video4Linux
	before, held float64 // the mode as found, and the value as first locked
	locked       bool
}

// A Camera reads a local camera. It may be opened again after Close, and then
// locks its controls at the values that they had before.
type Camera struct {
	device   string
	settings CameraSettings
	colour   bool
	controls []control
	capture  *capture
	frames   int
}

// NewCamera returns the camera with a number, such as "0", or a device's path.
func NewCamera(device string, s CameraSettings, o Options) *Camera {
	c := &Camera{device: device, settings: s, colour: o.Colour}
	if s.LockExposure {
		c.controls = append(c.controls, control{name: "exposure", mode: gocv.VideoCaptureAutoExposure, value: gocv.VideoCaptureExposure, manual: 1})
	}
	if s.LockWhiteBalance {
		c.controls = append(c.controls, control{name: "white balance", mode: gocv.VideoCaptureAutoWB, value: gocv.VideoCaptureWBTemperature})
	}
	return c
}

// Open starts the camera. If it succeeds, the caller closes the camera.
func (c *Camera) Open() (err error) {
	if c.capture, err = openDevice(c.device); err != nil {
		return err
	}
	s := c.settings
	if s.MJPG { // first, as the format decides which sizes and rates there are
		c.capture.Set(gocv.VideoCaptureFOURCC, c.capture.ToCodec("MJPG"))
	}
	if s.Size != (image.Point{}) {
		c.capture.Set(gocv.VideoCaptureFrameWidth, float64(s.Size.X))
		c.capture.Set(gocv.VideoCaptureFrameHeight, float64(s.Size.Y))
	}
	if s.Rate > 0 {
		c.capture.Set(gocv.VideoCaptureFPS, s.Rate)
	}
	c.frames = 0
	for i := range c.controls {
		c.controls[i].before = c.capture.Get(c.controls[i].mode)
	}
	return nil
}

func openDevice(device string) (*capture, error) {
	if number, err := strconv.Atoi(device); err == nil {
		if runtime.GOOS != "linux" {
			return opened(newCapture(gocv.VideoCaptureDevice(number)))
		}
		device = fmt.Sprint("/dev/video", number)
	}
	file, err := os.OpenFile(device, os.O_RDWR, 0) // since OpenCV gives no cause
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no camera is connected at %s", device)
	} else if err != nil {
		return nil, scan.Cause(err)
	}
	file.Close()
	return opened(newCapture(gocv.VideoCaptureFileWithAPI(device, gocv.VideoCaptureV4L2)))
}

func opened(c *capture) (*capture, error) {
	if c == nil {
		return nil, errors.New("the camera cannot be opened: it is in use, or gives no video")
	}
	return c, nil
}

// Read waits for the next frame. It tells warn of settings that the camera refuses.
func (c *Camera) Read(img *plugins.Image, warn func(string)) error {
	if err := c.capture.read(img, c.colour); err != nil {
		return err
	}
	c.frames++
	if want := c.settings.Size; c.frames == 1 && want != (image.Point{}) && want != c.capture.size {
		warn(fmt.Sprintf("the camera gives %d×%d pixels, not %d×%d", img.Width, img.Height, want.X, want.Y))
	}
	for i := range c.controls {
		k := &c.controls[i]
		due := c.frames == settlingFrames || c.frames == 1 && k.locked
		if due && !k.lock(c.capture) {
			warn("the camera cannot lock its " + k.name)
		}
	}
	return nil
}

func (k *control) lock(c *capture) bool {
	if !k.locked {
		k.held = c.Get(k.value)
	}
	c.Set(k.mode, k.manual)
	c.Set(k.value, k.held)
	k.locked = c.Get(k.mode) == k.manual
	return k.locked
}

// Close gives the camera back its automatic controls, and releases it.
func (c *Camera) Close() {
	for _, k := range c.controls {
		c.capture.Set(k.mode, k.before)
	}
	c.capture.Close()
}
