package media

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"time"

	"gocv.io/x/gocv"
	"golang.org/x/sync/errgroup"

	"streamcode/internal/simd"
	"streamcode/pipeline/media/internal/header"
	"streamcode/plugins"
)

// lumaWorthPixels is the length of video, in pixels, from which skipping BGR
// repays opening the file a second time: about 100 frames of 1080p.
const lumaWorthPixels = 200e6

// tryLuma switches to a capture that hands over the luma plane, if there is
// one whose first frame matches the grey that comes by way of BGR. The
// comparison also tells the luma's range, which OpenCV does not.
func (v *Video) tryLuma() (err error) {
	open := v.lumaOpener()
	if open == nil {
		return nil
	}
	var (
		want, got plugins.Image
		reference errgroup.Group
	)
	reference.Go(func() error {
		defer returnFreedMemory() // before the other decoder has all its frames
		defer v.capture.Close()
		return v.capture.read(&want, false)
	})
	luma := open()
	ok := luma != nil && luma.read(&got, false) == nil
	if reference.Wait() == nil && ok && got.Format == want.Format && got.Grid() == want.Grid() && luma.calibrate(&got, &want) {
		v.capture, v.ahead, v.origin = luma, &got, luma.position()
		return nil
	}
	if luma != nil {
		luma.Close()
	}
	v.times = nil
	v.capture, err = v.openFFmpeg()
	return err
}

// lumaOpener returns a function that opens a capture of the luma plane, or else
// gives nil. It returns nil if there can be none.
func (v *Video) lumaOpener() func() *capture {
	switch format := fourCC(v.capture.Get(gocv.VideoCaptureCodecPixelFormat)); {
	case !slices.Contains([]string{"I420", "Y42B", "444P"}, format):
		return nil
	case openCVBefore(13):
		return v.gstreamerOpener()
	}
	return v.openFFmpegLuma
}

// calibrate finds the range under which luma matches grey, and converts luma
// to it. It reports false unless one range matches and the other clearly not.
func (c *capture) calibrate(luma, grey *plugins.Image) bool {
	const tolerance = 3 // grey levels: rounding, clipped colours, and BT.709's weights
	expanded := make([]uint8, len(luma.Pix))
	simd.ExpandLuma(expanded, luma.Pix)
	full, limited := meanDifference(luma.Pix, grey.Pix), meanDifference(expanded, grey.Pix)
	if c.limited = limited < full; c.limited {
		luma.Pix = expanded
	}
	best, other := min(full, limited), max(full, limited)
	return best < tolerance && other > 2*best+0.5
}

func meanDifference(a, b []uint8) float64 {
	sum := 0
	for i, x := range a {
		d := int(x) - int(b[i])
		sum += max(d, -d)
	}
	return float64(sum) / float64(len(a))
}

func (v *Video) openFFmpegLuma() *capture {
	c, err := v.openFFmpeg(gocv.VideoCaptureConvertRGB, 0)
	if err != nil {
		return nil
	}
	c.luma = true
	return c
}

// gstreamerOpener serves older OpenCV, whose FFmpeg back end insists on BGR.
// GStreamer's time stamps run ahead of its frames, so it gets only MP4 files
// whose index gives them. Opening sets v.times.
func (v *Video) gstreamerOpener() func() *capture {
	decoder, ok := map[string]string{"avc1": "h264", "h264": "h264", "hvc1": "h265", "hev1": "h265", "hevc": "h265"}[v.codec()]
	times, clockwise := header.FrameTimes(v.content), v.capture.clockwise
	if !ok || len(times) == 0 || len(times) != v.frames {
		return nil
	}
	return func() *capture {
		// The descriptor keeps the user's file name out of the pipeline's syntax.
		// A frame begins with its luma plane, so it can pass for a grey one.
		c, err := openCapture(fmt.Sprintf("filesrc location=/dev/fd/%d ! qtdemux ! avdec_%s max-threads=%d"+
			" ! capssetter caps=video/x-raw,format=GRAY8 ! appsink sync=false max-buffers=1",
			v.file.Fd(), decoder, min(runtime.GOMAXPROCS(0), 8)), gocv.VideoCaptureGstreamer)
		if err != nil {
			return nil
		}
		c.luma, c.clockwise, v.times = true, clockwise, times
		return c
	}
}

// skipped reports whether GStreamer is further on than its queue explains,
// which means that it has dropped frames and v.times no longer applies.
func (v *Video) skipped() bool {
	const queued = 2
	ahead := v.index + queued
	return ahead < len(v.times) && v.capture.position()-v.origin > v.times[ahead]+time.Millisecond
}

// leaveGStreamer hands over to FFmpeg when GStreamer stops early or drops
// frames, as it does at damage. It decodes the delivered frames into scratch.
func (v *Video) leaveGStreamer(scratch *plugins.Image) error {
	c, err := v.openFFmpeg()
	if err != nil {
		return err
	}
	v.capture.Close()
	v.capture, v.times = c, nil
	v.watch = v.watchSize()
	for range v.index + 1 { // the watch runs one frame ahead
		if err := v.watch.next(); err != nil {
			return err
		}
	}
	for range v.index {
		if err := v.readPatiently(scratch); err != nil {
			return err
		}
	}
	return nil
}

func (v *Video) codec() string { return fourCC(v.capture.Get(gocv.VideoCaptureFOURCC)) }

func fourCC(property float64) string {
	return string(binary.LittleEndian.AppendUint32(nil, uint32(int64(property))))
}
