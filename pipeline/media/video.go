package media

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/pipeline/media/internal/av"
	"streamcode/pipeline/media/internal/header"
	"streamcode/plugins"
)

// defaultRate stands in where a video declares no believable frame rate.
const defaultRate = 25

// A Video reads the frames of a video file or stream. It is a pipeline.Source.
type Video struct {
	name        string
	route       route // nil once closed
	rate        float64
	duration    time.Duration
	declared    int // the number of frames, if the container has one
	orientation int
	stride      int
	cut         bool // the file is shorter than its container says

	index int           // of the next frame
	stamp time.Duration // the time stamp of the last frame
	time  time.Duration // and its time since the first
	done  bool
}

// OpenVideo opens a video file. The caller closes it.
func OpenVideo(path string, o Options) (*Video, error) {
	format, err := scan.Sniff(path)
	switch {
	case err != nil:
		return nil, err
	case format.Kind == scan.Picture:
		return nil, errors.New("this is a picture, not a video")
	case format.Kind != scan.Video:
		return nil, format.Unsupported()
	}
	file, size, err := openSized(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	input, err := av.Open(path)
	if err != nil {
		if format.Name == "" { // only its extension suggested a video
			err = format.Unsupported()
		}
		return nil, err
	}
	if input.Size.X > 0 {
		if err := pipeline.CheckSize(input.Size.X, input.Size.Y); err != nil {
			input.Close()
			return nil, err
		}
	}
	v := newVideo(path, input, o.Stride)
	v.cut = header.CutShort(format, io.NewSectionReader(file, 0, size))
	v.route = chooseRoute(newFFmpegRoute(input, o.Colour), path, size)
	return v, nil
}

// OpenStream opens the video in body, which came from url: a container that can
// be read as it arrives, such as FLV, or an HLS playlist. Whatever a playlist names
// is left to fetch, which may refuse it. The caller closes the video, and then body.
func OpenStream(body io.Reader, url string, fetch func(url string, offset int64) (io.ReadCloser, error), o Options) (*Video, error) {
	input, err := av.OpenStream(body, url, fetch)
	if err != nil {
		return nil, err
	}
	v := newVideo(url, input, o.Stride)
	v.route = newFFmpegRoute(input, o.Colour)
	return v, nil
}

func newVideo(name string, input *av.Input, stride int) *Video {
	v := &Video{name: name, rate: input.Rate, duration: input.Duration, declared: input.Frames, orientation: input.Orientation}
	v.stride = max(stride, 1)
	if v.rate <= 0 || v.rate >= 90000 {
		v.rate = defaultRate
	}
	return v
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

// Rate returns the nominal frames a second. The frames' own times may vary from it.
func (v *Video) Rate() float64 { return v.rate }

// Frames returns an estimate of the number of frames, or 0 if there is none.
func (v *Video) Frames() int {
	return cmp.Or(v.declared, int(math.Round(v.duration.Seconds()*v.rate)))
}

// Read fills in the next frame, or returns io.EOF. If the video was cut short
// or is damaged, its good frames are followed by one with Err.
func (v *Video) Read(ctx context.Context, f *pipeline.Frame) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if v.done {
		return io.EOF
	}
	stamp, err := v.readWanted(&f.Image)
	if err == nil {
		err = v.turnUpright(&f.Image)
	}
	v.done = err != nil
	if errors.Is(err, io.EOF) {
		err = v.shortfall()
		if err == nil {
			return io.EOF
		}
	}
	f.Source, f.Index, f.Rate, f.Err = v.name, v.index, v.rate, err
	if err == nil {
		f.Time, f.Width, f.Height = v.advance(stamp), f.Image.Width, f.Image.Height
	}
	return nil
}

// readWanted passes over the frames that the stride leaves out, and reads the next.
func (v *Video) readWanted(img *plugins.Image) (time.Duration, error) {
	for v.index%v.stride != 0 {
		stamp, err := v.route.read(nil)
		if err != nil {
			return 0, err
		}
		v.advance(stamp)
	}
	return v.route.read(img)
}

func (v *Video) turnUpright(img *plugins.Image) error {
	if v.orientation == 0 {
		return nil
	}
	pixels := view(img)
	defer pixels.close()
	pixels.orient(v.orientation)
	return pixels.store(img)
}

// shortfall says, at the end of the video, what it is known to lack.
func (v *Video) shortfall() error {
	switch lost := v.route.lost(); {
	case v.cut:
		return fmt.Errorf("the video is cut short after %d frames", v.index)
	case v.index == 0:
		return errors.New("no frame of the video can be decoded")
	case lost > 0 && v.index != v.declared:
		return fmt.Errorf("the video is damaged: %d of its %d frames cannot be decoded", lost, v.index+lost)
	}
	return nil
}

// advance counts a frame and returns its time. Where time stamps are missing or
// go back, as in joined recordings, time goes on at the nominal rate.
func (v *Video) advance(stamp time.Duration) time.Duration {
	switch {
	case v.index == 0:
	case v.stamp != av.NoTime && stamp > v.stamp:
		v.time += stamp - v.stamp
	default:
		v.time += time.Duration(float64(time.Second) / v.rate)
	}
	v.index++
	v.stamp = stamp
	return v.time.Round(time.Microsecond)
}

// Close releases the video. It must not be called during a Read.
func (v *Video) Close() error {
	if v.route != nil {
		v.route.close()
	}
	v.route, v.done = nil, true
	return nil
}
