package stream

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"strconv"
	"strings"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

const y4mMagic = "YUV4MPEG2"

var samplings = map[string]media.Sampling{
	"420": media.YUV420, "420jpeg": media.YUV420, "420mpeg2": media.YUV420, "420paldv": media.YUV420,
	"422": media.YUV422, "444": media.YUV444, "mono": media.Mono,
}

// A y4m reads YUV4MPEG2 streams, one after another.
type y4m struct {
	in      *bufio.Reader
	options media.Options
	frames  *media.PlanarReader // for the last header
	rate    float64             // 0 if none is declared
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
	if err := y.frames.Read(&f.Image, y.in); err != nil {
		return midFrame(err)
	}
	f.Width, f.Height = f.Image.Width, f.Image.Height
	return nil
}

func (y *y4m) parseHeader(line string) (err error) {
	fields := map[byte]string{'C': "420"}
	for _, field := range strings.Fields(line)[1:] {
		fields[field[0]] = field[1:]
	}
	width, errWidth := strconv.Atoi(fields['W'])
	height, errHeight := strconv.Atoi(fields['H'])
	if errWidth != nil || errHeight != nil {
		return errors.New("the Y4M header gives no size")
	}
	sampling, ok := samplings[fields['C']]
	if !ok {
		return fmt.Errorf("the Y4M pixel format %q is not supported: send 8 bits, as with ffmpeg's -pix_fmt yuv420p", fields['C'])
	}
	full := strings.Contains(line, "XCOLORRANGE=FULL") || sampling == media.Mono && !strings.Contains(line, "XCOLORRANGE=LIMITED")
	format := media.Planar{Sampling: sampling, Size: image.Pt(width, height), FullRange: full}
	var frames, seconds uint32
	if _, err := fmt.Sscanf(fields['F'], "%d:%d", &frames, &seconds); err == nil && seconds > 0 {
		y.rate = float64(frames) / float64(seconds)
	}
	y.frames, err = media.NewPlanarReader(format, y.options)
	return err
}
