package record

import (
	"cmp"
	"fmt"
	"image"
	"strings"

	"github.com/rivo/uniseg"

	"streamcode/internal/quote"
	"streamcode/models"
	"streamcode/pipeline"
)

// shownShares is how many of a frame's largest shares a table has room for.
const shownShares = 3

// Table encodes a frame as a line for people to read. The source, whose width
// cannot be known in advance, comes last, so that lines align as they stream.
type Table struct {
	labels     labelText
	labelWidth int
	blocks     bool
	verdicts   bool // of a detector, in place of labels
}

// NewTable returns a table encoder. With blocks, a map follows each line.
func NewTable(classes []string, blocks bool) *Table {
	e := &Table{labels: newLabelText(classes, "-", quote.Printable), blocks: blocks, verdicts: models.IsDetector(classes)}
	for _, name := range e.labels {
		e.labelWidth = max(e.labelWidth, uniseg.StringWidth(name))
	}
	return e
}

// Header implements Encoder.
func (e *Table) Header() []byte {
	if e.verdicts {
		return e.appendLine(nil, "FRAME", "TIME", "VERDICT", "CONF", "SCORE", "SHARES", "SOURCE")
	}
	return e.appendLine(nil, "FRAME", "TIME", "LABEL", "CONF", "NOVELTY", "SHARES", "SOURCE")
}

// Append implements Encoder.
func (e *Table) Append(dst []byte, f *pipeline.Frame, r *pipeline.Result) []byte {
	frame, time, source := "-", "-", quote.Printable(f.Source)
	if midVideo(f) || !f.Still && f.Err == nil {
		frame = fmt.Sprint(f.Index)
	}
	if f.Err != nil {
		return e.appendLine(dst, frame, time, cmp.Or(f.Event, "error"), "-", "-", "-", source+": "+quote.Printable(f.Err.Error()))
	}
	if !f.Still {
		time = fmt.Sprintf("%.2f", f.Time.Seconds())
	}
	if f.Live() {
		source += fmt.Sprintf(" (%.0f ms, %d dropped)", 1000*latency(f), f.Dropped)
	}
	var shares []string
	for _, s := range r.Shares[:min(len(r.Shares), shownShares)] {
		share := e.labels.of(s.Label) + " " + percent(s.Fraction)
		if uniseg.StringWidth(strings.Join(append(shares, share), ", ")) > e.sharesWidth() {
			break
		}
		shares = append(shares, share)
	}
	label, figure := e.labels.of(r.Label), r.Novelty
	if e.verdicts {
		label, figure = strings.ToUpper(string(r.Verdict)), r.Score
	}
	dst = e.appendLine(dst, frame, time, label, percent(r.Confidence), fmt.Sprintf("%.2f", figure), strings.Join(shares, ", "), source)
	for _, region := range r.Regions {
		dst = appendRegionLine(dst, region, f.InSource(region.Box), r.PixelSize)
	}
	if e.blocks {
		dst = e.appendMap(dst, r)
	}
	return dst
}

const indent = "        "

func appendRegionLine(dst []byte, region pipeline.Region, box image.Rectangle, pixelSize float64) []byte {
	dst = fmt.Appendf(dst, "%sregion %d×%d at (%d, %d), novelty %.2f, area %d", indent, box.Dx(), box.Dy(), box.Min.X, box.Min.Y, region.Novelty, region.Area)
	if pixelSize > 0 {
		dst = fmt.Appendf(dst, " (%.4g×%.4g mm, %.4g mm²)", float64(box.Dx())*pixelSize, float64(box.Dy())*pixelSize, float64(region.Area)*pixelSize*pixelSize)
	}
	if region.Kind != "" {
		dst = fmt.Appendf(dst, ", %s", quote.Printable(region.Kind))
	}
	return append(dst, '\n')
}

func (e *Table) sharesWidth() int { return max(36, e.labelWidth+len(" 100%")) }

func (e *Table) appendLine(dst []byte, frame, time, label, confidence, novelty, shares, source string) []byte {
	return fmt.Appendf(dst, "%6s  %8s  %s  %4s  %7s  %s  %s\n",
		frame, time, pad(label, e.labelWidth), confidence, novelty, pad(shares, e.sharesWidth()), source)
}

// appendMap draws the grid with a symbol a block, and then the symbols' key.
func (e *Table) appendMap(dst []byte, r *pipeline.Result) []byte {
	cols := r.Grid.Cols()
	for i, b := range r.Blocks {
		if i%cols == 0 {
			dst = append(dst, indent...)
		}
		dst = append(e.appendSymbol(dst, b.Label), ' ')
		if i%cols == cols-1 {
			dst[len(dst)-1] = '\n'
		}
	}
	for _, s := range r.Shares {
		dst = e.appendSymbol(append(dst, indent...), s.Label)
		dst = fmt.Appendf(dst, " = %s %s\n", e.labels.of(s.Label), percent(s.Fraction))
	}
	return append(dst, '\n')
}

// appendSymbol appends a class's letters, as many as the model needs.
func (e *Table) appendSymbol(dst []byte, l pipeline.Label) []byte {
	const letters = 26
	classes := len(e.labels) + int(pipeline.Empty)
	place := 1
	for place*letters < classes {
		place *= letters
	}
	for ; place > 0; place /= letters {
		switch l {
		case pipeline.Empty:
			dst = append(dst, '.')
		case pipeline.Unknown:
			dst = append(dst, '?')
		default:
			dst = append(dst, 'a'+byte(int(l)/place%letters))
		}
	}
	return dst
}

func pad(s string, width int) string {
	return s + strings.Repeat(" ", max(0, width-uniseg.StringWidth(s)))
}
