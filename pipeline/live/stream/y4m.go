package stream

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

const y4mMagic = "YUV4MPEG2"

// A y4m reads YUV4MPEG2 streams, one after another.
type y4m struct {
	in      *bufio.Reader
	options media.Options
	format  media.Planar
	rate    float64 // 0 if none is declared
}

func (y *y4m) next(f *pipeline.Frame) error {
	line, err := y.in.ReadSlice('\n')
	for ; err == nil && strings.HasPrefix(string(line), y4mMagic); line, err = y.in.ReadSlice('\n') {
		if err := y.parseHeader(string(line)); err != nil {
			return err
		}
	}
	switch {
	case err != nil && len(line) == 0:
		return err
	case errors.Is(err, io.EOF):
		return errCut
	case err != nil || !strings.HasPrefix(string(line), "FRAME"):
		return errors.New("the Y4M stream is damaged: a frame is not where its header says")
	}
	format := y.format
	f.Image.Pix = slices.Grow(f.Image.Pix[:0], format.Bytes())[:format.Bytes()]
	if _, err := io.ReadFull(y.in, f.Image.Pix); err != nil {
		return midFrame(err)
	}
	f.Width, f.Height = format.Luma.X, format.Luma.Y
	f.Load = func(f *pipeline.Frame) error { return format.Convert(&f.Image, y.options) }
	return nil
}

func (y *y4m) parseHeader(line string) error {
	fields := map[byte]string{'C': "420"}
	for _, field := range strings.Fields(line)[1:] {
		fields[field[0]] = field[1:]
	}
	width, errWidth := strconv.Atoi(fields['W'])
	height, errHeight := strconv.Atoi(fields['H'])
	if errWidth != nil || errHeight != nil {
		return errors.New("the Y4M header gives no size")
	}
	y.format = media.Planar{Luma: image.Pt(width, height), FullRange: strings.Contains(line, "XCOLORRANGE=FULL")}
	switch fields['C'] {
	case "420", "420jpeg", "420mpeg2", "420paldv":
		y.format.Chroma = image.Pt((width+1)/2, (height+1)/2)
	case "422":
		y.format.Chroma = image.Pt((width+1)/2, height)
	case "444":
		y.format.Chroma = y.format.Luma
	case "mono":
		y.format.FullRange = !strings.Contains(line, "XCOLORRANGE=LIMITED")
	default:
		return fmt.Errorf("the Y4M pixel format %q is not supported: send 8 bits, as with ffmpeg's -pix_fmt yuv420p", fields['C'])
	}
	var frames, seconds uint32
	if _, err := fmt.Sscanf(fields['F'], "%d:%d", &frames, &seconds); err == nil && seconds > 0 {
		y.rate = float64(frames) / float64(seconds)
	}
	return y.format.Check()
}
