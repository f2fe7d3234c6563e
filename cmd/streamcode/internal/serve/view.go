package serve

import (
	"cmp"
	"math"
	"slices"

	"streamcode/pipeline"
	"streamcode/plugins"
)

// A view is what the page needs to draw a labelled frame.
type view struct {
	Width      int              `json:"width"`
	Height     int              `json:"height"`
	Block      int              `json:"block"`
	Classes    []string         `json:"classes"`
	Label      string           `json:"label"`
	Confidence float64          `json:"confidence"`
	Labels     []pipeline.Label `json:"labels"`
	Unsure     []int            `json:"unsure"`
	Regions    [][4]int         `json:"regions"`

	Serial  int      `json:"serial,omitempty"`  // of a source's frame
	JPEG    []byte   `json:"jpeg,omitempty"`    // likewise
	Painted []string `json:"painted,omitempty"` // of an example
}

func newView(r *pipeline.Result, threshold float64) *view {
	v := &view{
		Width: r.Grid.Width, Height: r.Grid.Height, Block: plugins.BlockSize,
		Classes: r.Classes, Label: r.Name(r.Label), Confidence: r.Confidence,
		Labels: make([]pipeline.Label, len(r.Blocks)), Unsure: leastSure(r, threshold), Regions: [][4]int{},
	}
	for i, b := range r.Blocks {
		v.Labels[i] = b.Label
	}
	for _, region := range r.Regions {
		v.Regions = append(v.Regions, [4]int{region.Box.Min.X, region.Box.Min.Y, region.Box.Dx(), region.Box.Dy()})
	}
	return v
}

// leastSure returns the twentieth of the blocks that come nearest to having
// another class or, for a model of one class, to the threshold.
func leastSure(r *pipeline.Result, threshold float64) []int {
	sureness := func(i int) float64 {
		if len(r.Classes) == 1 {
			return math.Abs(float64(r.Blocks[i].Novelty) - threshold)
		}
		return float64(r.Blocks[i].Margin)
	}
	blocks := make([]int, 0, len(r.Blocks))
	for i, b := range r.Blocks {
		if b.Label != pipeline.Empty {
			blocks = append(blocks, i)
		}
	}
	slices.SortFunc(blocks, func(i, j int) int { return cmp.Compare(sureness(i), sureness(j)) })
	return blocks[:(len(blocks)+19)/20]
}

// reduce returns src if it fits within side, or else dst, set to a whole fraction
// of its size. Each pixel is the mean of only four, which is enough for a preview.
func reduce(dst, src *plugins.Image, side int) *plugins.Image {
	step := min((max(src.Width, src.Height)+side-1)/side, src.Width, src.Height)
	if step == 1 {
		return src
	}
	dst.Reset(src.Format, src.Width/step, src.Height/step)
	n, stride := src.Format.Channels(), src.Stride()
	down, across := step/2*stride, step/2*n
	for y := range dst.Height {
		out := dst.Pix[y*dst.Stride():][:dst.Stride()]
		upper, lower := src.Pix[y*step*stride:], src.Pix[y*step*stride+down:]
		for channel := range n {
			for to, from := channel, channel; to < len(out); to, from = to+n, from+step*n {
				out[to] = uint8((uint(upper[from]) + uint(upper[from+across]) + uint(lower[from]) + uint(lower[from+across]) + 2) / 4)
			}
		}
	}
	return dst
}
