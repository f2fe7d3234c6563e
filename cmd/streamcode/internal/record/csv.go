package record

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"

	"streamcode/internal/quote"
	"streamcode/models"
	"streamcode/pipeline"
)

// CSV encodes a frame as one row with a column for the share of each class,
// or, with blocks, as one row a block.
type CSV struct {
	header   []string
	labels   labelText // as cells
	fields   labelText // as cells that are quoted for the file
	blocks   bool
	verdicts bool // a detector's two columns end each row
	common   int  // the number of columns that describe the frame
}

// The columns that every row begins with.
const (
	colSource = iota
	colFrame
	colTime
	colWidth
	colHeight
	colLabel
	colConfidence
	colNovelty
	colError
	frameColumns
)

// liveColumns follow those, where a source is live.
var liveColumns = []string{"event", "captured", "latency", "dropped"}

// NewCSV returns a CSV encoder.
func NewCSV(classes []string, blocks bool) *CSV { return newCSV(classes, blocks, nil) }

// NewLiveCSV returns a CSV encoder with columns for the fields of live frames.
func NewLiveCSV(classes []string, blocks bool) *CSV { return newCSV(classes, blocks, liveColumns) }

func newCSV(classes []string, blocks bool, more []string) *CSV {
	e := &CSV{
		header:   []string{"source", "frame", "time", "width", "height", "label", "confidence", "novelty", "error"},
		labels:   newLabelText(classes, "", quote.Cell),
		fields:   newLabelText(classes, "", func(s string) string { return string(joinCells(quote.Cell(s))) }),
		blocks:   blocks,
		verdicts: models.IsDetector(classes),
		common:   frameColumns + len(more),
	}
	e.header = append(e.header, more...)
	if blocks {
		e.header = append(e.header, "block_x", "block_y", "block_width", "block_height", "block_label", "block_novelty")
	} else {
		e.header = append(e.header, "regions", "share_unknown")
		for _, class := range classes {
			e.header = append(e.header, "share_"+quote.Printable(class))
		}
	}
	if e.verdicts {
		e.header = append(e.header, "verdict", "score")
	}
	return e
}

// Header implements Encoder.
func (e *CSV) Header() []byte { return append(joinCells(e.header...), '\n') }

// Append implements Encoder.
func (e *CSV) Append(dst []byte, f *pipeline.Frame, r *pipeline.Result) []byte {
	row := make([]string, len(e.header))
	row[colSource] = quote.Cell(f.Source)
	if f.Err == nil || midVideo(f) {
		row[colFrame] = strconv.Itoa(f.Index)
	}
	if f.Live() {
		copy(row[frameColumns:e.common], []string{f.Event, string(AppendTime(nil, f.Captured)), number(latency(f)), strconv.Itoa(f.Dropped)})
	}
	if f.Err != nil {
		row[colError] = quote.Cell(f.Err.Error())
		return append(append(dst, joinCells(row...)...), '\n')
	}
	size := f.SourceSize()
	row[colTime], row[colLabel] = number(f.Time.Seconds()), e.labels.of(r.Label)
	row[colWidth], row[colHeight] = strconv.Itoa(size.X), strconv.Itoa(size.Y)
	row[colConfidence], row[colNovelty] = number(r.Confidence), number(r.Novelty)
	if e.blocks {
		return e.appendBlocks(dst, joinCells(row[:e.common]...), f, r)
	}
	if len(r.Regions) > 0 {
		row[e.common] = string(AppendRegions(nil, f, r))
	}
	if e.verdicts {
		row[len(row)-2], row[len(row)-1] = string(r.Verdict), number(r.Score)
	}
	shares := row[e.common+1:][:1+len(r.Classes)]
	for i := range shares {
		shares[i] = "0.0"
	}
	for _, s := range r.Shares {
		shares[s.Label-pipeline.Unknown] = number(s.Fraction)
	}
	return append(append(dst, joinCells(row...)...), '\n')
}

func (e *CSV) appendBlocks(dst, prefix []byte, f *pipeline.Frame, r *pipeline.Result) []byte {
	for i, block := range r.Blocks {
		dst = append(append(dst, prefix...), ',')
		b := f.InSource(r.Grid.Bounds(i))
		for _, n := range [...]int{b.Min.X, b.Min.Y, b.Dx(), b.Dy()} {
			dst = append(appendInt(dst, n), ',')
		}
		dst = append(append(dst, e.fields.of(block.Label)...), ',')
		dst = appendFloat(dst, float64(block.Novelty))
		if e.verdicts {
			dst = fmt.Appendf(dst, ",%s,%s", r.Verdict, number(r.Score))
		}
		dst = append(dst, '\n')
	}
	return dst
}

// joinCells returns a row without its newline.
func joinCells(cells ...string) []byte {
	var row bytes.Buffer
	_ = csv.NewWriter(&row).WriteAll([][]string{cells}) // a Buffer never fails
	return row.Bytes()[:row.Len()-1]
}
