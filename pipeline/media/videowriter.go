package media

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"time"

	"gocv.io/x/gocv"

	"streamcode/internal/output"
	"streamcode/pipeline/media/internal/av"
	"streamcode/plugins"
)

// The encoders are set for real time. None looks ahead, which would hold dozens
// of frames, and their threads are fixed in number, as that shapes the file.
var (
	// mpeg lists the most widely played first. A fixed quantiser spares x264 a first pass over each frame.
	mpeg = []av.Encoder{
		{Name: "libx264", Options: "preset=ultrafast,tune=zerolatency,qp=27,threads=4,x264-params=no-deblock=0"},
		{Name: "libopenh264", Options: "threads=4", BitsPerPixel: 0.3},
		{Name: "mpeg4", Options: "threads=4,qmax=6", BitsPerPixel: 0.3},
	}
	// vp8 has one thread, as more would spin while they wait for each other.
	vp8   = av.Encoder{Name: "libvpx", Options: "deadline=realtime,cpu-used=-16,lag-in-frames=0,crf=16,qmax=32,threads=1", BitsPerPixel: 0.3}
	mjpeg = av.Encoder{Name: "mjpeg", Options: "pixel_format=yuvj420p,color_range=pc,threads=1"}
)

const mjpegQuality = 80

// The frames a second that every container can hold.
const minRate, maxRate = 1.0 / 3600, 1000

// A container is a kind of video file, by FFmpeg's name.
type container struct {
	name     string
	encoders []av.Encoder
}

var containers = map[string]container{
	".mp4": {"mp4", mpeg}, ".m4v": {"mp4", mpeg}, ".mov": {"mov", mpeg}, ".mkv": {"matroska", mpeg},
	".webm": {"webm", []av.Encoder{vp8}}, ".avi": {"avi", []av.Encoder{mjpeg}},
}

// A Destination is a file that is put in its place once it is complete.
type Destination interface {
	Name() string // by which it can be opened until then
	Commit() error
	Discard()
}

// A VideoWriter writes a video file, which appears only on Close.
type VideoWriter struct {
	path    string
	file    Destination
	encoder av.Encoder
	rate    float64
	size    image.Point   // of the first frame
	writer  *av.Writer    // opened by the first frame
	origin  time.Duration // the time of the first frame
	last    time.Duration // the time of the last one
	err     error         // the first, after which nothing is written
}

// CreateVideo starts a video at path, as NewVideoWriter does. It replaces a video
// that it wrote before, and refuses to replace anything else.
func CreateVideo(path string, rate float64) (*VideoWriter, error) {
	file, err := new(output.Guard).Create(output.Overlay, path)
	if err != nil {
		return nil, err
	}
	return NewVideoWriter(file, path, rate)
}

// NewVideoWriter starts a video in the container that path's extension names. Its
// nominal rate is kept between one frame an hour and 1000 a second. The writer
// takes over file, and the caller closes the writer.
func NewVideoWriter(file Destination, path string, rate float64) (*VideoWriter, error) {
	encoders := containers[extension(path)].encoders
	if encoders == nil {
		file.Discard()
		return nil, cannotWrite(path, errors.New("a video's name ends in .mp4, .mov, .mkv, .webm or .avi"))
	}
	best := slices.IndexFunc(encoders, av.Encoder.Available)
	if best < 0 {
		file.Discard()
		return nil, cannotWrite(path, fmt.Errorf("FFmpeg's libraries lack the encoder %s", encoders[0].Name))
	}
	if !(rate > 0) {
		rate = defaultRate
	}
	return &VideoWriter{path: path, file: file, encoder: encoders[best], rate: min(max(rate, minRate), maxRate)}, nil
}

// Write adds a frame at a time of its source; the video begins at the first. A
// frame whose time is not after the last one's follows it at the nominal rate.
// Frames are scaled to the size of the first, and an odd side gains a pixel,
// because codecs need even ones.
func (w *VideoWriter) Write(img *plugins.Image, at time.Duration) error {
	if w.err == nil {
		w.err = w.write(img, at)
	}
	return cannotWrite(w.path, w.err)
}

func (w *VideoWriter) write(img *plugins.Image, at time.Duration) (err error) {
	if w.writer != nil && at <= w.last {
		at = w.last + time.Duration(float64(time.Second)/w.rate)
	}
	w.last = at
	if w.writer == nil {
		w.origin = at
		w.size = image.Pt(img.Width, img.Height)
		even := w.size.Add(image.Pt(w.size.X%2, w.size.Y%2))
		if w.writer, err = av.Create(w.file.Name(), containers[extension(w.path)].name, w.encoder, even, w.rate); err != nil {
			return err
		}
	}
	frame := view(img)
	defer frame.close()
	if img.Format == plugins.Grey {
		frame.convert(gocv.ColorGrayToBGR)
	}
	frame.resize(w.size)
	if w.size.X%2+w.size.Y%2 > 0 {
		frame.apply(func(src gocv.Mat, dst *gocv.Mat) error {
			return gocv.CopyMakeBorder(src, dst, 0, w.size.Y%2, 0, w.size.X%2, gocv.BorderReplicate, color.RGBA{})
		})
	}
	if frame.err != nil {
		return frame.err
	}
	if w.encoder == mjpeg { // OpenCV's JPEG library is quicker than FFmpeg's encoder
		return frame.encode(".jpg", mjpegQuality, func(coded []byte) error { return w.writer.Copy(at-w.origin, coded) })
	}
	return w.writer.Encode(at-w.origin, func(planes []uint8) error {
		stacked := plugins.Image{Format: plugins.Grey, Width: frame.Cols(), Height: frame.Rows() * 3 / 2, Pix: planes}
		return frame.into(&stacked, conversion(gocv.ColorBGRToYUVI420))
	})
}

// Close finishes the video and puts it in place. With no frames, or after a
// failed Write, it leaves no file.
func (w *VideoWriter) Close() error {
	defer w.file.Discard()
	writer := w.writer
	if writer == nil {
		return nil
	}
	w.writer = nil
	defer writer.Close()
	if w.err != nil {
		return nil // which Write has reported
	}
	if err := writer.Finish(); err != nil {
		return cannotWrite(w.path, err)
	}
	return w.file.Commit()
}
