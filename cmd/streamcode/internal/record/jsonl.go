package record

import (
	"image"
	"slices"
	"strings"

	"streamcode/internal/quote"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// JSONL encodes a frame as one line of JSON.
type JSONL struct {
	classes []string // of the last result
	labels  labelText
	blocks  bool
}

// NewJSONL returns a JSON lines encoder. It takes the classes' names from each
// result, so the model may change between frames.
func NewJSONL(blocks bool) *JSONL { return &JSONL{blocks: blocks} }

// Header implements Encoder. JSON lines have none.
func (*JSONL) Header() []byte { return nil }

// Append implements Encoder.
func (e *JSONL) Append(dst []byte, f *pipeline.Frame, r *pipeline.Result) []byte {
	dst = appendString(append(dst, `{"source":`...), f.Source)
	if f.Err != nil {
		return append(appendFailure(dst, f), "}\n"...)
	}
	if e.labels == nil || !slices.Equal(e.classes, r.Classes) {
		e.classes = r.Classes
		e.labels = newLabelText(r.Classes, "null", func(s string) string { return string(appendString(nil, s)) })
	}
	size, labels := f.SourceSize(), e.labels
	dst = appendInt(append(dst, `,"frame":`...), f.Index)
	dst = appendFloat(append(dst, `,"time":`...), f.Time.Seconds())
	dst = appendLive(dst, f)
	dst = appendInt(append(dst, `,"width":`...), size.X)
	dst = appendInt(append(dst, `,"height":`...), size.Y)
	if !f.Crop.Empty() {
		dst = appendBox(append(dst, `,"crop":`...), f.Crop)
	}
	dst = append(append(dst, `,"label":`...), labels.of(r.Label)...)
	if r.Verdict != "" {
		dst = appendString(append(dst, `,"verdict":`...), string(r.Verdict))
		dst = appendFloat(append(dst, `,"score":`...), r.Score)
	}
	dst = appendFloat(append(dst, `,"confidence":`...), r.Confidence)
	dst = appendFloat(append(dst, `,"novelty":`...), r.Novelty)
	dst = appendShares(append(dst, `,"shares":`...), labels, r.Shares)
	if len(r.Regions) > 0 {
		dst = AppendRegions(append(dst, `,"regions":`...), f, r)
	}
	if e.blocks {
		dst = appendBlocks(append(dst, `,"blocks":`...), labels, f, r)
	}
	return append(dst, "}\n"...)
}

func appendFailure(dst []byte, f *pipeline.Frame) []byte {
	if f.Event != "" {
		dst = appendString(append(dst, `,"event":`...), f.Event)
	}
	if midVideo(f) {
		dst = appendInt(append(dst, `,"frame":`...), f.Index)
	}
	dst = appendString(append(dst, `,"error":`...), f.Err.Error())
	return appendLive(dst, f)
}

func appendShares(dst []byte, labels labelText, shares []pipeline.Share) []byte {
	dst = append(dst, '{')
	for _, s := range shares {
		dst = append(append(dst, labels.of(s.Label)...), ':')
		dst = append(appendFloat(dst, s.Fraction), ',')
	}
	return closeList(dst, '}')
}

func appendLive(dst []byte, f *pipeline.Frame) []byte {
	if !f.Live() {
		return dst
	}
	dst = append(AppendTime(append(dst, `,"captured":"`...), f.Captured), '"')
	if f.Err == nil {
		dst = appendFloat(append(dst, `,"latency":`...), latency(f))
	}
	return appendInt(append(dst, `,"dropped":`...), f.Dropped)
}

func appendBlocks(dst []byte, labels labelText, f *pipeline.Frame, r *pipeline.Result) []byte {
	dst = appendInt(append(dst, `{"size":`...), plugins.BlockSize)
	if width := f.Shown().Dx(); width != f.Image.Width {
		dst = appendFloat(append(dst, `,"scale":`...), float64(f.Image.Width)/float64(width))
	}
	dst = appendInt(append(dst, `,"cols":`...), r.Grid.Cols())
	dst = appendInt(append(dst, `,"rows":`...), r.Grid.Rows())
	dst = append(dst, `,"labels":[`...)
	for _, b := range r.Blocks {
		dst = append(append(dst, labels.of(b.Label)...), ',')
	}
	return append(closeList(dst, ']'), '}')
}

// AppendRegions appends r's regions as a JSON list, in the pixels of the source.
func AppendRegions(dst []byte, f *pipeline.Frame, r *pipeline.Result) []byte {
	dst = append(dst, '[')
	for _, region := range r.Regions {
		dst = appendBox(append(dst, `{"box":`...), f.InSource(region.Box))
		dst = appendInt(append(dst, `,"area":`...), region.Area)
		if r.PixelSize > 0 {
			dst = appendFloat(append(dst, `,"area_mm2":`...), float64(region.Area)*r.PixelSize*r.PixelSize)
		}
		dst = appendFloat(append(dst, `,"novelty":`...), region.Novelty)
		if region.Kind != "" {
			dst = appendString(append(dst, `,"kind":`...), region.Kind)
		}
		dst = append(dst, "},"...)
	}
	return closeList(dst, ']')
}

func appendBox(dst []byte, b image.Rectangle) []byte {
	dst = append(dst, '[')
	for _, n := range [...]int{b.Min.X, b.Min.Y, b.Dx(), b.Dy()} {
		dst = append(appendInt(dst, n), ',')
	}
	return closeList(dst, ']')
}

// closeList ends a list whose items were each followed by a comma.
func closeList(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

// jsonEscaper covers all that JSON forbids in a Printable string.
var jsonEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func appendString(dst []byte, s string) []byte {
	return append(append(append(dst, '"'), jsonEscaper.Replace(quote.Printable(s))...), '"')
}
