package media

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"gocv.io/x/gocv"

	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/pipeline/media/internal/header"
	"streamcode/plugins"
)

// A read fails at the end of a file, but also at a damaged packet and after 512
// packets of sound. So the end is a run of failures: a short one once the
// declared frames have come, and otherwise one that grows with the file.
const (
	minAttempts     = 8
	maxAttempts     = 2048
	bytesPerAttempt = 16 << 10
)

// defaultRate stands in where a video declares no believable frame rate.
const defaultRate = 25

// A Video reads the frames of a video file. It is a pipeline.Source.
type Video struct {
	path    string
	file    *os.File
	content *io.SectionReader // all of file
	colour  bool
	rate    float64
	frames  int
	cut     bool

	wantLuma, started bool

	capture *capture
	watch   *sizeWatch      // nil if the capture copes with a change of size
	times   []time.Duration // of every frame, if the capture gives none
	origin  time.Duration   // that capture's position at the first frame

	ahead *plugins.Image // the first frame, if it has been decoded already
	index int            // of the next frame
	last  time.Duration  // the time of the last one
	step  time.Duration  // between the last two
	done  bool

	stumbled bool // a read has failed before the end
}

// OpenVideo opens a video file. The caller closes it.
func OpenVideo(path string, o Options) (*Video, error) {
	format, err := scan.Sniff(path)
	if err != nil {
		return nil, err
	}
	return openVideo(path, format, o, lumaWorthPixels)
}

// openVideo tries the luma route for grey videos of at least lumaFrom pixels in all.
func openVideo(path string, format scan.Format, o Options, lumaFrom float64) (_ *Video, err error) {
	file, size, err := openSized(path)
	if err != nil {
		return nil, err
	}
	v := &Video{path: path, file: file, content: io.NewSectionReader(file, 0, size), colour: o.Colour}
	defer func() {
		if err != nil {
			v.Close()
		}
	}()
	switch {
	case format.Kind == scan.Picture:
		return nil, errors.New("this is a picture, not a video")
	case format.Kind != scan.Video || format.Name == "":
		return nil, format.Unsupported()
	}
	v.cut = header.CutShort(format, v.content)
	if v.capture, err = v.openFFmpeg(); err != nil {
		return nil, err
	}
	frame := v.capture.size
	if err := checkSize(frame.X, frame.Y); err != nil {
		return nil, err
	}
	v.frames = int(max(0, v.capture.Get(gocv.VideoCaptureFrameCount)))
	if v.rate = v.capture.Get(gocv.VideoCaptureFPS); !(v.rate > 0 && v.rate < 90000) {
		v.rate = defaultRate
	}
	v.wantLuma = !o.Colour && !v.cut && float64(v.frames)*float64(frame.X*frame.Y) >= lumaFrom
	return v, nil
}

// start chooses the route. It waits for the first Read, as it decodes.
func (v *Video) start() error {
	if v.started {
		return nil
	}
	if v.started = true; v.wantLuma {
		if err := v.tryLuma(); err != nil {
			return err
		}
	}
	if v.times == nil {
		v.watch = v.watchSize()
	}
	return nil
}

// openSized opens a regular file that is not empty.
func openSized(path string) (*os.File, int64, error) {
	file, err := scan.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && info.Size() == 0 {
		err = errEmpty
	}
	if err != nil {
		file.Close()
		return nil, 0, scan.Cause(err)
	}
	return file, info.Size(), nil
}

func (v *Video) openFFmpeg(params ...gocv.VideoCaptureProperties) (*capture, error) {
	return openCapture(ffmpegPath(v.path), gocv.VideoCaptureFFmpeg, params...)
}

// ffmpegPath keeps FFmpeg from taking a name such as "12:30.mp4" for a URL.
func ffmpegPath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return "./" + path
}

// Rate returns the frames a second: an average if the rate varies.
func (v *Video) Rate() float64 { return v.rate }

// Frames returns an estimate of the number of frames, or 0 if there is none.
func (v *Video) Frames() int { return v.frames }

// Read fills in the next frame, or returns io.EOF. If the file was cut short
// or cannot be read to its end, its good frames are followed by one with Err.
func (v *Video) Read(ctx context.Context, f *pipeline.Frame) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if v.done {
		return io.EOF
	}
	err := v.next(&f.Image)
	v.done = err != nil
	if errors.Is(err, io.EOF) {
		if err = v.shortfall(); err == nil {
			return io.EOF
		}
	}
	f.Source, f.Index, f.Err = v.path, v.index, err
	if err == nil {
		f.Time, f.Width, f.Height = v.stamp(), f.Image.Width, f.Image.Height
		v.index++
	}
	return nil
}

// shortfall says, at the end of the video, what it is known to lack.
func (v *Video) shortfall() error {
	switch {
	case v.cut:
		return fmt.Errorf("the video is cut short after %d frames", v.index)
	case v.index == 0:
		return errors.New("no frame of the video can be decoded")
	case v.stumbled: // on sound, or on damage: only an exact count can tell
		if all := len(header.FrameTimes(v.content)); v.index < all {
			return fmt.Errorf("the video is damaged: %d of its %d frames cannot be decoded", all-v.index, all)
		}
	}
	return nil
}

func (v *Video) next(img *plugins.Image) error {
	if err := v.start(); err != nil {
		return err
	}
	if err := v.watch.next(); err != nil {
		return err
	}
	if v.ahead != nil {
		*img, v.ahead = *v.ahead, nil
		return nil
	}
	if v.times != nil {
		if v.index == len(v.times) {
			return io.EOF
		}
		if err := v.capture.read(img, false); !errors.Is(err, io.EOF) && !v.skipped() {
			return err
		}
		if err := v.leaveGStreamer(img); err != nil {
			return err
		}
	}
	return v.readPatiently(img)
}

func (v *Video) readPatiently(img *plugins.Image) error {
	attempts := int64(minAttempts)
	if v.index != v.frames || v.index == 0 {
		attempts = min(attempts+v.content.Size()/bytesPerAttempt, maxAttempts)
	}
	for failures := range attempts {
		if err := v.capture.read(img, v.colour); !errors.Is(err, io.EOF) {
			v.stumbled = v.stumbled || failures > 0
			return err
		}
	}
	return io.EOF
}

// stamp returns the time of the frame just read. Where a time stamp is missing
// it repeats the last step, and where it goes back it counts on at the frame rate.
func (v *Video) stamp() time.Duration {
	if v.index == 0 {
		return 0
	}
	var t time.Duration
	if v.times != nil {
		t = v.times[v.index].Round(time.Microsecond)
	} else {
		t = v.capture.position()
	}
	if t == 0 { // the last frames, on OpenCV 4.6
		t = v.last + v.step
	}
	if t <= v.last {
		t = v.last + time.Duration(float64(time.Second)/v.rate).Round(time.Microsecond)
	}
	v.last, v.step = t, t-v.last
	return t
}

// Close releases the video. It must not be called during a Read.
func (v *Video) Close() error {
	if v.file == nil {
		return nil
	}
	if v.capture != nil {
		v.capture.Close()
	}
	v.watch.close()
	err := v.file.Close()
	v.file, v.done = nil, true
	return err
}
