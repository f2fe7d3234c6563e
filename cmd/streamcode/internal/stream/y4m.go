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

// pixelFormat returns FFmpeg's name for a Y4M colour space, such as "420jpeg", "422p10" or "mono16".
func pixelFormat(space string) string {
	if depth, ok := strings.CutPrefix(space, "mono"); ok {
		return "gray" + depth
	}
	switch space {
	case "420jpeg", "420mpeg2", "420paldv":
		return "yuv420p"
	case "444alpha":
		return "yuva444p"
	case "411", "420", "422", "444":
		return "yuv" + space + "p"
	}
	return "yuv" + space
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
	isMono := strings.HasPrefix(fields['C'], "mono")
	y.close()
	y.rate = parseRatio(fields['F'])
	y.frames, err = media.NewPlanarReader(media.Planar{
		Format:      pixelFormat(fields['C']),
		Size:        image.Pt(width, height),
		FullRange:   strings.Contains(line, "XCOLORRANGE=FULL") || isMono && !strings.Contains(line, "XCOLORRANGE=LIMITED"),
		PixelAspect: parseRatio(fields['A']),
		Interlaced:  fields['I'] == "t" || fields['I'] == "b",
	}, y.options)
	return err
}

// parseRatio returns the value of a text such as "30000:1001", or else 0.
func parseRatio(text string) float64 {
	var above, below uint32
	if _, err := fmt.Sscanf(text, "%d:%d", &above, &below); err != nil || below == 0 {
		return 0
	}
	return float64(above) / float64(below)
}

func (y *y4m) close() {
	if y.frames != nil {
		y.frames.Close()
	}
}
