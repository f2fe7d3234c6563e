package media

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocv.io/x/gocv"

	"streamcode/plugins"
)

// A webcam stands in for a Video4Linux device that sends MJPG. Like many real
// ones, it reports a default value while a control is automatic.
type webcam struct {
	t        *testing.T
	settings map[gocv.VideoCaptureProperties]float64
	maximum  float64  // of exposure
	buffers  [][]byte // that come before the good ones
}

const autoExposure, rightExposure, rightTemperature = 3, 600, 5600

func newWebcam(t *testing.T) *webcam {
	return &webcam{t: t, maximum: 5000, settings: map[gocv.VideoCaptureProperties]float64{
		gocv.VideoCaptureAutoExposure: autoExposure, gocv.VideoCaptureExposure: 156,
		gocv.VideoCaptureAutoWB: 1, gocv.VideoCaptureWBTemperature: 4000,
	}}
}

func (w *webcam) Get(p gocv.VideoCaptureProperties) float64 { return w.settings[p] }
func (*webcam) Close() error                                { return nil }

func (w *webcam) Set(p gocv.VideoCaptureProperties, value float64) {
	if p == gocv.VideoCaptureExposure {
		value = min(value, w.maximum)
	}
	w.settings[p] = value
}

func (w *webcam) Read(dst *gocv.Mat) bool {
	if len(w.buffers) == 0 {
		w.buffers = append(w.buffers, w.shoot())
	}
	data := w.buffers[0]
	w.buffers = w.buffers[1:]
	if len(data) == 0 {
		return false
	}
	mat, err := gocv.NewMatFromBytes(1, len(data), gocv.MatTypeCV8U, data)
	require.NoError(w.t, err)
	defer mat.Close()
	return mat.CopyTo(dst) == nil
}

func (w *webcam) shoot() []byte {
	light, warmth := 1.0, 1.0
	if w.settings[gocv.VideoCaptureAutoExposure] != autoExposure {
		light = math.Pow(w.settings[gocv.VideoCaptureExposure]/rightExposure, 1/2.2)
	}
	if w.settings[gocv.VideoCaptureAutoWB] == 0 {
		warmth = math.Pow(w.settings[gocv.VideoCaptureWBTemperature]/rightTemperature, 0.4)
	}
	img := scene()
	for i, v := range img.Pix {
		img.Pix[i] = uint8(min(float64(v)*light*math.Pow(warmth, float64(i%3-1)), 255))
	}
	data, err := EncodeJPEG(img, 95)
	require.NoError(w.t, err)
	return data
}

func openWebcam(w *webcam, s CameraSettings) (c *Camera, warnings *[]string) {
	warnings = new([]string)
	s.MJPG = true
	c = NewCamera("0", s, Options{Colour: true}, func(about string) { *warnings = append(*warnings, about) })
	c.configure(&capture{device: w})
	return c, warnings
}

func TestBadBuffersAreSkippedAndCounted(t *testing.T) {
	w := newWebcam(t)
	c, _ := openWebcam(w, CameraSettings{})
	w.buffers = [][]byte{nil, []byte("\xff\xd8 no picture"), nil}
	var img plugins.Image
	skipped, err := c.Read(t.Context(), &img)
	require.NoError(t, err)
	assert.Equal(t, 3, skipped)
	requireAlike(t, scene(), &img, 2)

	w.buffers = make([][]byte, maxBadBuffers)
	_, err = c.Read(t.Context(), &img)
	assert.ErrorContains(t, err, "unplugged")
}

func TestLockingKeepsThePictureAsItWas(t *testing.T) {
	for maximum, locks := range map[float64]bool{5000: true, 200: false} {
		w := newWebcam(t)
		w.maximum = maximum
		c, warnings := openWebcam(w, CameraSettings{LockExposure: true, LockWhiteBalance: true})
		for range 2 { // the second time after reconnecting
			for range settlingFrames + 5 {
				var img plugins.Image
				_, err := c.Read(t.Context(), &img)
				require.NoError(t, err)
				requireAlike(t, scene(), &img, 7)
			}
			assert.Equal(t, locks, w.settings[gocv.VideoCaptureAutoExposure] != autoExposure)
			assert.Zero(t, w.settings[gocv.VideoCaptureAutoWB])
			c.Close()
			assert.EqualValues(t, autoExposure, w.settings[gocv.VideoCaptureAutoExposure])
			c.configure(&capture{device: w})
		}
		assert.Equal(t, locks, len(*warnings) == 0, *warnings)
	}
}
