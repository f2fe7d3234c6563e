package media

import (
	"math"

	"gocv.io/x/gocv"

	"streamcode/plugins"
)

const (
	settlingFrames = 30   // for which a camera's automatic controls run before they are locked
	responseFrames = 6    // until a new value shows in the picture
	maxAdjustments = 12   // of a value, to match the picture
	closeMatch     = 0.04 // as a logarithm of the ratio of two measures
	fairMatch      = 0.2  // for a camera whose steps are coarse
)

// A control is a setting that a camera can adjust by itself.
//
// While it does, many webcams report a default and not the value in force. So a
// control is locked by its effect: its value is adjusted until the picture
// measures the same as it did before.
type control struct {
	name        string
	mode, value gocv.VideoCaptureProperties
	manual      float64                      // the mode that locks it, in Video4Linux
	measure     func(*plugins.Image) float64 // positive, and rises with the value

	before         float64 // the mode as found
	target         float64 // the measure while it was automatic
	frames         int     // since locking began
	held, mismatch float64 // the best value so far, and how far its measure was from the target
	locked, failed bool
}

func exposureControl() control {
	return control{
		name: "exposure", mode: gocv.VideoCaptureAutoExposure, value: gocv.VideoCaptureExposure, manual: 1,
		measure: func(img *plugins.Image) float64 { return channelMean(img, 1) },
	}
}

func whiteBalanceControl() control {
	return control{
		name: "white balance", mode: gocv.VideoCaptureAutoWB, value: gocv.VideoCaptureWBTemperature,
		measure: func(img *plugins.Image) float64 { return channelMean(img, 2) / channelMean(img, 0) }, // red over blue
	}
}

// channelMean returns one more than the mean of a channel of BGR, so that it is never 0.
func channelMean(img *plugins.Image, channel int) float64 {
	channels, sum := img.Format.Channels(), 0
	for i := channel % channels; i < len(img.Pix); i += channels {
		sum += int(img.Pix[i])
	}
	return 1 + float64(sum)/float64(img.Width*img.Height)
}

// adjust takes a step towards locking the control, given the camera's latest frame.
func (k *control) adjust(camera device, img *plugins.Image) {
	frame := k.frames
	k.frames++
	switch {
	case frame == 0:
		k.target, k.held, k.mismatch = k.measure(img), camera.Get(k.value), math.Inf(1)
		k.hold(camera)
		k.failed = camera.Get(k.mode) != k.manual
		return
	case frame%responseFrames != 0:
		return
	}
	value, off := camera.Get(k.value), math.Log(k.target/k.measure(img))
	if math.Abs(off) < k.mismatch {
		k.held, k.mismatch = value, math.Abs(off)
	}
	const gain = 1.3 // between 1 for a linear response and 2.2 for a gamma curve
	switch {
	case k.mismatch > closeMatch && frame < maxAdjustments*responseFrames:
		camera.Set(k.value, math.Round(max(value, 1)*math.Exp(gain*off)))
	case k.mismatch > fairMatch:
		k.failed = true
		k.release(camera)
	default:
		k.locked = true
		k.hold(camera)
	}
}

func (k *control) hold(camera device) {
	camera.Set(k.mode, k.manual)
	camera.Set(k.value, k.held)
}

func (k *control) release(camera device) { camera.Set(k.mode, k.before) }
