package media

import (
	"errors"
	"io"
	"path/filepath"
	"runtime"
	"time"

	"gocv.io/x/gocv"

	"streamcode/pipeline/media/internal/av"
	"streamcode/plugins"
)

// maxOrdinaryBytes bounds the file that is read through before its first frame is given.
const maxOrdinaryBytes = 1 << 30

// A route is a way to decode a video.
type route interface {
	// read decodes the next frame into img, as it is stored, and returns its
	// time stamp or av.NoTime. After the last frame it returns io.EOF.
	// A nil img passes over the frame.
	read(img *plugins.Image) (time.Duration, error)
	// lost returns the number of damaged frames that were passed over.
	lost() int
	close()
}

// chooseRoute returns OpenCV's route for an ordinary file, and otherwise ffmpeg.
func chooseRoute(ffmpeg *ffmpegRoute, path string, size int64) route {
	first, colour := ffmpeg.peek(), ffmpeg.converter.colour
	if first == nil || !suitsOpenCV(first, colour) || size > maxOrdinaryBytes {
		return ffmpeg
	}
	times := ffmpeg.input.Schedule(path)
	path, err := filepath.Abs(path) // or a name such as "12:30.mp4" would be a URL
	if times == nil || err != nil {
		return ffmpeg
	}
	file, err := gocv.VideoCaptureFileWithAPI(path, gocv.VideoCaptureFFmpeg)
	c := newCapture(file, err)
	if c == nil {
		return ffmpeg
	}
	ffmpeg.close()
	return &openCVRoute{path: path, colour: colour, file: file, capture: c, times: times}
}

// suitsOpenCV reports whether OpenCV gives such a frame correctly and as fast.
// It takes every frame for progressive, 8-bit, limited-range BT.601 with square
// pixels, and always converts it to BGR, which a grey model does not need.
// Off x86 it also rounds the colours in another way, which would change labels.
func suitsOpenCV(f *av.Frame, colour bool) bool {
	switch {
	case f.Interlaced, f.Depth() > 8, isHDR(f), squareWidth(f) != f.Size.X:
		return false
	case f.IsRGB():
		return true
	}
	return runtime.GOARCH == "amd64" && colour && !f.IsGrey() && !f.FullRange && f.IsBT601()
}

// An ffmpegRoute decodes with FFmpeg's libraries, and converts each frame by what it declares.
type ffmpegRoute struct {
	input     *av.Input
	converter converter
	ahead     *av.Frame // decoded, but not yet read
	err       error
}

func newFFmpegRoute(input *av.Input, colour bool) *ffmpegRoute {
	return &ffmpegRoute{input: input, converter: converter{colour: colour}}
}

// peek returns the frame that read will convert, or nil if there is none.
func (r *ffmpegRoute) peek() *av.Frame {
	if r.ahead == nil {
		r.ahead, r.err = r.input.Read()
	}
	return r.ahead
}

func (r *ffmpegRoute) read(img *plugins.Image) (time.Duration, error) {
	frame := r.peek()
	if frame == nil {
		return 0, r.err
	}
	r.ahead = nil
	if img == nil {
		return frame.Time, nil
	}
	return frame.Time, r.converter.convert(img, frame)
}

func (r *ffmpegRoute) lost() int { return r.input.Lost() }

func (r *ffmpegRoute) close() {
	r.input.Close()
	r.converter.close()
}

// An openCVRoute decodes with GoCV. If that stops early, as it does at damage
// and after a long run of sound, FFmpeg reads the rest.
type openCVRoute struct {
	path    string
	colour  bool
	file    *gocv.VideoCapture
	capture *capture        // of file
	times   []time.Duration // of every frame; OpenCV's own are unreliable
	index   int
	rest    *ffmpegRoute
}

func (r *openCVRoute) read(img *plugins.Image) (time.Duration, error) {
	switch {
	case r.rest != nil:
		return r.rest.read(img)
	case r.index == len(r.times):
		return 0, io.EOF
	}
	if err := r.readByOpenCV(img); !errors.Is(err, io.EOF) {
		r.index++
		return r.times[r.index-1], err
	}
	input, err := av.Open(r.path)
	if err != nil {
		return 0, err
	}
	r.rest = newFFmpegRoute(input, r.colour)
	for range r.index {
		if _, err := input.Read(); err != nil {
			return 0, err
		}
	}
	return r.rest.read(img)
}

func (r *openCVRoute) readByOpenCV(img *plugins.Image) error {
	if img != nil {
		return r.capture.read(img, r.colour)
	}
	// GoCV does not say whether there was a frame to grab, but its position does.
	before := r.file.Get(gocv.VideoCapturePosFrames)
	if r.file.Grab(1) != nil || r.file.Get(gocv.VideoCapturePosFrames) == before {
		return io.EOF
	}
	return nil
}

func (r *openCVRoute) lost() int {
	if r.rest == nil {
		return 0
	}
	return r.rest.lost()
}

func (r *openCVRoute) close() {
	r.capture.Close()
	if r.rest != nil {
		r.rest.close()
	}
}
