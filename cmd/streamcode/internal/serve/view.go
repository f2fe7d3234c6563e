package serve

import (
	"cmp"
	"image"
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

// set makes v the view of a result, with a mask whose longer side is maskSide. It reuses v's memory.
func (v *view) set(r *pipeline.Result, by *teach.Labeller, maskSide int) {
	mask, heat := v.Mask, v.Heat
	mask.setMask(&r.Mask, maskSide)
	*v = view{
		Width: r.Grid.Width, Height: r.Grid.Height, Label: r.Name(r.Label), Confidence: r.Confidence, Verdict: r.Verdict,
		Mask: mask, Unsure: [][4]int{}, Regions: [][4]int{},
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
		heat.setHeat(r)
		v.Heat = heat
		return
	}
	for _, block := range leastSure(r) {
		v.Unsure = append(v.Unsure, boxOf(r.Grid.Bounds(block)))
	}
}

func boxOf(b image.Rectangle) [4]int { return [4]int{b.Min.X, b.Min.Y, b.Dx(), b.Dy()} }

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
