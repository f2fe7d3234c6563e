package serve

import (
	"cmp"
	"image"
	"math"
	"slices"

	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/internal/palette"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// A view is what the page needs to draw a labelled frame. It shares no memory with the result.
type view struct {
	Width      int              `json:"width"`
	Height     int              `json:"height"`
	Label      string           `json:"label"`
	Confidence float64          `json:"confidence"`
	Verdict    pipeline.Verdict `json:"verdict,omitempty"`
	Colours    []string         `json:"colours"` // by label
	Mask       runs             `json:"mask"`
	Heat       runs             `json:"heat,omitzero"` // a detector's scores, as levels up to heatLevels
	Shares     []share          `json:"shares"`
	Unsure     [][4]int         `json:"unsure"`
	Regions    [][4]int         `json:"regions"`
}

type share struct {
	Name   string  `json:"name"`
	Colour string  `json:"colour"`
	Share  float64 `json:"share"`
}

// runs is a picture of small numbers, as pairs of a number and how many pixels in a row have it.
type runs struct {
	Width  int   `json:"width"`
	Height int   `json:"height"`
	Runs   []int `json:"runs"`
}

func (r *runs) add(value, length int) {
	if last := len(r.Runs) - 2; last >= 0 && r.Runs[last] == value {
		r.Runs[last+1] += length
	} else {
		r.Runs = append(r.Runs, value, length)
	}
}

// newView returns the view of a result, with a mask whose longer side is maskSide.
func newView(r *pipeline.Result, by *teach.Labeller, maskSide int) view {
	v := view{
		Width: r.Grid.Width, Height: r.Grid.Height, Label: r.Name(r.Label), Confidence: r.Confidence, Verdict: r.Verdict,
		Mask: maskRuns(&r.Mask, maskSide), Unsure: [][4]int{}, Regions: [][4]int{},
	}
	none := palette.Hex(palette.None)
	for _, name := range r.Classes {
		colour := cmp.Or(by.Colours[name], none) // the model may have changed since the frame was labelled
		v.Colours, v.Shares = append(v.Colours, colour), append(v.Shares, share{Name: name, Colour: colour})
	}
	unknown := share{Name: models.Unknown, Colour: none}
	if r.Verdict != "" {
		unknown.Colour = "#ff3030" // as the page outlines defects
	}
	for _, s := range r.Shares {
		if s.Label == pipeline.Unknown {
			unknown.Share = s.Fraction
		} else {
			v.Shares[s.Label].Share = s.Fraction
		}
	}
	v.Shares = append(v.Shares, unknown)
	for _, region := range r.Regions {
		v.Regions = append(v.Regions, boxOf(region.Box))
	}
	if r.Verdict != "" {
		v.Heat = heatRuns(r)
		return v
	}
	for _, block := range leastSure(r) {
		v.Unsure = append(v.Unsure, boxOf(r.Grid.Bounds(block)))
	}
	return v
}

func boxOf(b image.Rectangle) [4]int { return [4]int{b.Min.X, b.Min.Y, b.Dx(), b.Dy()} }

func maskRuns(m *pipeline.Mask, side int) runs {
	longer := max(m.Grid.Width, m.Grid.Height)
	r := runs{Width: max(m.Grid.Width*side/longer, 1), Height: max(m.Grid.Height*side/longer, 1)}
	for _, spans := range m.Scan(image.Pt(r.Width, r.Height)) {
		start := 0
		for _, span := range spans {
			r.add(int(span.Label), span.End-start)
			start = span.End
		}
	}
	return r
}

// heatLevels is the level of a score at the limit. Level 0 is for the scores of a quiet surface.
const heatLevels = 10

func heatRuns(r *pipeline.Result) runs {
	const cell, quiet = 4, 0.7
	heat := runs{Width: (r.Grid.Width + cell - 1) / cell, Height: (r.Grid.Height + cell - 1) / cell}
	for _, row := range r.Scores.Scan(image.Pt(heat.Width, heat.Height)) {
		for _, score := range row {
			level := 0
			if score > quiet {
				level = int(math.Min(float64(score-quiet)/(1-quiet), 1) * heatLevels)
			}
			heat.add(level, 1)
		}
	}
	return heat
}

// leastSure returns the twentieth of the blocks that come nearest to having another class.
func leastSure(r *pipeline.Result) []int {
	blocks := make([]int, 0, len(r.Blocks))
	for i, b := range r.Blocks {
		if b.Label != pipeline.Empty {
			blocks = append(blocks, i)
		}
	}
	slices.SortFunc(blocks, func(i, j int) int { return cmp.Compare(r.Blocks[i].Margin, r.Blocks[j].Margin) })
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
