package media

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"gocv.io/x/gocv"

	"streamcode/pipeline/media/internal/header"
	"streamcode/pipeline/media/scan"
	"streamcode/plugins"
)

var pictureExtensions = []string{".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp"}

// videoCodecs lists the codecs for each container, the most widely played first.
var videoCodecs = map[string][]string{
	".mp4": {"avc1", "mp4v"}, ".m4v": {"avc1", "mp4v"}, ".mov": {"avc1", "mp4v"}, ".mkv": {"avc1", "mp4v"},
	".webm": {"VP80", "VP90"}, ".avi": {"MJPG"},
}

// OutputKind says whether path's extension names a picture or a video that can
// be written. If neither, the error lists those that can.
func OutputKind(path string) (scan.Kind, error) {
	switch ext := extension(path); {
	case slices.Contains(pictureExtensions, ext):
		return scan.Picture, nil
	case videoCodecs[ext] != nil:
		return scan.Video, nil
	}
	return scan.Other, fmt.Errorf("cannot write %s: name a picture (.png, .jpg, .webp, .tif, .bmp) or a video (.mp4, .mov, .mkv, .webm, .avi)", path)
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// WritePicture writes img atomically, in the format that path's extension names.
func WritePicture(path string, img *plugins.Image) error {
	if !slices.Contains(pictureExtensions, extension(path)) {
		return fmt.Errorf("cannot write %s: a picture's name ends in one of %s", path, strings.Join(pictureExtensions, ", "))
	}
	data, err := encode(extension(path), img, 95)
	if err == nil {
		err = renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, scan.Cause(err))
	}
	return nil
}

// EncodeJPEG returns img as a JPEG file of a quality from 1 to 100.
func EncodeJPEG(img *plugins.Image, quality int) ([]byte, error) { return encode(".jpg", img, quality) }

func encode(ext string, img *plugins.Image, jpegQuality int) ([]byte, error) {
	mat, err := view(img)
	if err != nil {
		return nil, err
	}
	defer mat.Close()
	buffer, err := gocv.IMEncodeWithParams(gocv.FileExt(ext), mat, []int{gocv.IMWriteJpegQuality, jpegQuality})
	if err != nil {
		return nil, err
	}
	defer buffer.Close()
	if buffer.Len() == 0 {
		return nil, fmt.Errorf("%d×%d pixels cannot be encoded as %s", img.Width, img.Height, ext)
	}
	return slices.Clone(buffer.GetBytes()), nil
}

// A VideoWriter writes a video file, which appears only on Close.
type VideoWriter struct {
	path   string
	temp   string // of the same name, in a hidden folder beside path
	rate   float64
	size   image.Point       // of the first frame
	writer *gocv.VideoWriter // opened by the first frame
}

// CreateVideo starts a video of rate frames a second, in the container that
// path's extension names. The caller ends it with Close or Discard.
func CreateVideo(path string, rate float64) (*VideoWriter, error) {
	if videoCodecs[extension(path)] == nil {
		return nil, fmt.Errorf("cannot write %s: a video's name ends in .mp4, .mov, .mkv, .webm or .avi", path)
	}
	if !(rate > 0) {
		rate = defaultRate
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), ".streamcode-")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, scan.Cause(err))
	}
	return &VideoWriter{path: path, temp: filepath.Join(dir, "video"+extension(path)), rate: rate}, nil
}

// Write adds a frame. Frames are scaled to the size of the first, and an odd
// side gains a pixel, because codecs need even ones.
func (w *VideoWriter) Write(img *plugins.Image) error {
	mat, err := view(img)
	if err != nil {
		return err
	}
	frame := raster{Mat: mat}
	defer frame.close()
	if w.writer == nil {
		w.size = frame.size()
		if err := w.open(w.size.X+w.size.X%2, w.size.Y+w.size.Y%2); err != nil {
			return err
		}
	}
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
	return w.writer.Write(frame.Mat)
}

func (w *VideoWriter) open(width, height int) error {
	for _, codec := range videoCodecs[extension(w.path)] {
		writer, err := gocv.VideoWriterFileWithAPI(ffmpegPath(w.temp), gocv.VideoCaptureFFmpeg, codec, w.rate, width, height, true)
		if err == nil && writer.IsOpened() {
			w.writer = writer
			return nil
		}
		if writer != nil {
			writer.Close()
		}
	}
	return fmt.Errorf("cannot write %s: OpenCV has no encoder for this container at %d×%d", w.path, width, height)
}

// Close finishes the video and puts it in place. With no frames, or after
// Close or Discard, it writes nothing.
func (w *VideoWriter) Close() error {
	defer w.Discard()
	if w.writer == nil {
		return nil
	}
	w.writer.Close()
	w.writer = nil
	if err := w.commit(); err != nil {
		return fmt.Errorf("cannot write %s: %w", w.path, err)
	}
	return nil
}

// commit checks the file before it renames it, because OpenCV reports no
// failed write. A disk that has filled up leaves it cut short, or has no room
// for one more block.
func (w *VideoWriter) commit() error {
	format, err := scan.Sniff(w.temp)
	if err != nil {
		return err
	}
	file, size, err := openSized(w.temp)
	if err != nil {
		return err
	}
	defer file.Close()
	if header.CutShort(format, io.NewSectionReader(file, 0, size)) {
		return errors.New("it came out cut short: the disk may be full")
	}
	if err := errors.Join(os.WriteFile(w.temp+".probe", make([]byte, 64<<10), 0o600), file.Sync()); err != nil {
		return err
	}
	return os.Rename(w.temp, w.path)
}

// Discard drops what has been written, unless Close has put it in place.
func (w *VideoWriter) Discard() {
	if w.writer != nil {
		w.writer.Close()
		w.writer = nil
	}
	_ = os.RemoveAll(filepath.Dir(w.temp)) // at worst a hidden folder is left
}
