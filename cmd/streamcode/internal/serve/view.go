package serve

import (
	"cmp"
	"image"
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
		if r.Verdict != "" {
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

// reduce returns img if it fits within side, or else a copy in buffer at a whole fraction of its size.
func reduce(buffer, img *plugins.Image, side int) *plugins.Image {
	size := image.Pt(img.Width, img.Height)
	divisor := min((max(size.X, size.Y)+side-1)/side, size.X, size.Y)
	if divisor == 1 {
		return img
	}
	pipeline.Resize(buffer, img, image.Rectangle{Max: size}, size.Div(divisor))
	return buffer
}
