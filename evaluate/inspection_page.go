package evaluate

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"

	"streamcode/evaluate/internal/page"
	"streamcode/internal/parallel"
	"streamcode/internal/plot"
	"streamcode/pipeline"
	"streamcode/train/sample"
)

//go:embed inspection.html
var inspectionPage string

// A shownPart is a picture with the map to lay over it.
type shownPart struct {
	Part
	Score      float64
	Photo, Map template.URL
}

// WritePage writes a page with the figures, the curve, the histogram of scores,
// and every miss and false reject. l is the detector that Inspect scored, and name that of the data.
func (in *Inspection) WritePage(ctx context.Context, w io.Writer, name string, l *pipeline.Labeller) error {
	wrong := slices.DeleteFunc(slices.Clone(in.outcomes), func(o outcome) bool { return !o.wrong() })
	slices.SortStableFunc(wrong, func(a, b outcome) int { return cmp.Compare(a.score, b.score) })
	shown := make([]shownPart, len(wrong))
	err := parallel.For(ctx, len(wrong), func(i int) error {
		marked, r, err := inspectPart(l, wrong[i].Part)
		if err == nil {
			shown[i] = shownPart{wrong[i].Part, wrong[i].score, page.Photo(&marked.Image), page.Layer(drawMap(&marked, r))}
		}
		return err
	})
	if err != nil {
		return err
	}
	numMisses := len(slices.DeleteFunc(wrong, func(o outcome) bool { return o.Good }))
	slices.Reverse(shown[numMisses:]) // the worst errors of each sort come first

	// The charts are drawn in a square with a side of 100, whose top is at 0.
	data := map[string]any{"Name": name, "Inspection": in, "Bars": histogram(in.outcomes), "Misses": shown[:numMisses], "Rejects": shown[numMisses:]}
	if in.curve != nil {
		var points strings.Builder
		for _, p := range in.curve {
			fmt.Fprintf(&points, "%.2f,%.2f ", 100*p.FalseAlarms, 100-100*p.Caught)
		}
		data["Curve"], data["AtLimit"] = points.String(), struct{ X, Y float64 }{*in.FalseRejects, 100 - *in.Caught}
	}
	return page.Parse(inspectionPage).Execute(w, data)
}

// drawMap returns the scores as a heat map, with the outline of the marked flaw.
func drawMap(marked *sample.Marked, r *pipeline.Result) image.Image {
	const steps, faint = 16, 0.5 // a score; the least that shows
	colours := color.Palette{color.NRGBA{40, 255, 90, 255}}
	for step := range 2*steps + 1 {
		score := float64(step) / steps
		c := plot.Heat(score)
		colours = append(colours, color.NRGBA{c.R, c.G, c.B, uint8(160 * min(max(score-faint, 0)/(1-faint), 1))})
	}
	size := page.Fit(&marked.Image)
	layer := image.NewPaletted(image.Rectangle{Max: size}, colours)
	for y, scores := range r.Scores.Scan(size) {
		for x, score := range scores {
			layer.Pix[y*size.X+x] = 1 + uint8(min(score, 2)*steps)
		}
	}
	if marked.Labels == nil {
		return layer
	}
	labels := sample.Resample(marked.Labels, marked.Image.Width, image.Rect(0, 0, marked.Image.Width, marked.Image.Height), size)
	for i, label := range labels {
		for _, step := range [...]image.Point{{X: -1}, {X: 1}, {Y: -1}, {Y: 1}} {
			next := image.Pt(i%size.X, i/size.X).Add(step)
			if label == flawLabel && next.In(layer.Rect) && labels[next.Y*size.X+next.X] != flawLabel {
				layer.SetColorIndex(next.X, next.Y, 0)
			}
		}
	}
	return layer
}

// A bar counts the good or the flawed parts in a range of scores.
type bar struct {
	Class               string
	Count               int
	X, Y, Width, Height float64
}

// histogram covers the scores from ¼ to 8 on a logarithmic axis. The bars at its ends take those beyond.
func histogram(outcomes []outcome) (bars []bar) {
	const binsPerOctave, numBins, width = 8, 40, 100.0 / 40 / 2
	var counts [2 * numBins]int // good and flawed in turn
	for _, o := range outcomes {
		bin := math.Ceil(binsPerOctave*math.Log2(4*o.score)) - 1
		counts[2*int(min(max(bin, 0), numBins-1))+count(!o.Good)]++
	}
	for i, n := range counts {
		if height := 100 * float64(n) / float64(slices.Max(counts[:])); n > 0 {
			bars = append(bars, bar{[]string{"good", "flawed"}[i%2], n, float64(i) * width, round(100 - height), width, round(height)})
		}
	}
	return bars
}
