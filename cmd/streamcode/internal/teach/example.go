package teach

import (
	"image"
	"slices"

	"streamcode/pipeline"
	"streamcode/plugins"
)

// unlabelled is the mask value of a pixel with no class. Any other value is a line of classes.txt.
const unlabelled = 255

// An Example is a frozen frame, and the paint on it. It never changes, so it may
// be read while teaching goes on, and each step of the history can share it.
type Example struct {
	ID    string
	Grid  plugins.Grid // the frame's size
	Still bool         // it was frozen from a picture, and not from a video
	Runs  []Run        // of the mask, row after row

	image          spooledImage
	pixels, blocks [unlabelled + 1]int32 // that have each value; a block counts by its middle
}

// A Run is a stretch of pixels with one mask value.
type Run struct {
	Value  uint8
	Length int32
}

// newExample returns a frame with nothing painted on it.
func newExample(id string, img plugins.Image, still bool) *Example {
	e := &Example{ID: id, Grid: img.Grid(), Still: still, image: spool(img)}
	return e.blank()
}

// blank returns the frame without its paint.
func (e *Example) blank() *Example {
	runs := []Run{{unlabelled, int32(e.Grid.Width * e.Grid.Height)}}
	return &Example{ID: e.ID, Grid: e.Grid, Still: e.Still, Runs: runs, image: e.image}
}

func (e *Example) bounds() image.Rectangle { return image.Rect(0, 0, e.Grid.Width, e.Grid.Height) }

func (e *Example) painted() bool { return len(e.Runs) > 1 || e.Runs[0].Value != unlabelled }

// Frame returns a copy of the frozen frame, to be labelled as it is.
func (e *Example) Frame() (*pipeline.Frame, error) {
	img, err := e.image.read(e.bounds())
	if err != nil {
		return nil, err
	}
	return &pipeline.Frame{Image: img, Still: e.Still, Preprocessed: true}, nil
}

// Label returns what a processor makes of the frozen frame.
func (e *Example) Label(p pipeline.Processor) (*pipeline.Result, error) {
	f, err := e.Frame()
	if err != nil {
		return nil, err
	}
	result := new(pipeline.Result)
	return result, p.Process(result, f)
}

// mask returns a copy of the paint, with a byte for each pixel.
func (e *Example) mask() *image.Gray {
	mask := image.NewGray(e.bounds())
	rest := mask.Pix
	for _, run := range e.Runs {
		fill(rest[:run.Length], run.Value)
		rest = rest[run.Length:]
	}
	return mask
}

// with returns the frame with other paint, or e itself if that is the same.
func (e *Example) with(mask *image.Gray) *Example {
	next := &Example{ID: e.ID, Grid: e.Grid, Still: e.Still, image: e.image}
	for rest := mask.Pix; len(rest) > 0; {
		length := 1
		for length < len(rest) && rest[length] == rest[0] {
			length++
		}
		next.Runs = append(next.Runs, Run{rest[0], int32(length)})
		next.pixels[rest[0]] += int32(length)
		rest = rest[length:]
	}
	if slices.Equal(next.Runs, e.Runs) {
		return e
	}
	for i := range e.Grid.Len() {
		box := cell(e.Grid, i)
		middle := box.Min.Add(box.Max).Div(2)
		next.blocks[mask.GrayAt(middle.X, middle.Y).Y]++
	}
	return next
}

func fill(pixels []uint8, value uint8) {
	for i := range pixels {
		pixels[i] = value
	}
}

// cell returns the pixels of block i that no earlier block covers.
func cell(g plugins.Grid, i int) image.Rectangle {
	corner := image.Pt(i%g.Cols(), i/g.Cols()).Mul(plugins.BlockSize)
	return image.Rectangle{Min: corner, Max: g.Bounds(i).Max}
}
