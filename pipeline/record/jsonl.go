package record

import (
	"strings"

	"streamcode/pipeline"
	"streamcode/plugins"
)

// JSONL encodes a frame as one line of JSON.
type JSONL struct {
	labels labelText
	blocks bool
}

// NewJSONL returns a JSON lines encoder, which is safe for concurrent use.
func NewJSONL(classes []string, blocks bool) *JSONL {
	return &JSONL{newLabelText(classes, "null", func(s string) string { return string(appendString(nil, s)) }), blocks}
}

// Header implements Encoder. JSON lines have none.
func (*JSONL) Header() []byte { return nil }

// Append implements Encoder.
func (e *JSONL) Append(dst []byte, f *pipeline.Frame, r *pipeline.Result) []byte {
	dst = appendString(append(dst, `{"source":`...), f.Source)
	if f.Err != nil {
		if midVideo(f) {
			dst = appendInt(append(dst, `,"frame":`...), f.Index)
		}
		dst = appendString(append(dst, `,"error":`...), f.Err.Error())
		return append(dst, "}\n"...)
	}
	size := sourceSize(f)
	dst = appendInt(append(dst, `,"frame":`...), f.Index)
	dst = appendFloat(append(dst, `,"time":`...), f.Time.Seconds())
	dst = appendInt(append(dst, `,"width":`...), size.X)
	dst = appendInt(append(dst, `,"height":`...), size.Y)
	dst = append(append(dst, `,"label":`...), e.labels.of(r.Label)...)
	dst = appendFloat(append(dst, `,"confidence":`...), r.Confidence)
	dst = appendFloat(append(dst, `,"novelty":`...), r.Novelty)
	dst = append(dst, `,"shares":{`...)
	for _, s := range r.Shares {
		dst = append(append(dst, e.labels.of(s.Label)...), ':')
		dst = append(appendFloat(dst, s.Fraction), ',')
	}
	dst = closeList(dst, '}')
	if len(r.Regions) > 0 {
		dst = appendRegions(append(dst, `,"regions":`...), f, r)
	}
	if e.blocks {
		dst = e.appendBlocks(append(dst, `,"blocks":`...), f, r)
	}
	return append(dst, "}\n"...)
}

func (e *JSONL) appendBlocks(dst []byte, f *pipeline.Frame, r *pipeline.Result) []byte {
	dst = appendInt(append(dst, `{"size":`...), plugins.BlockSize)
	if width := sourceSize(f).X; width != f.Image.Width {
		dst = appendFloat(append(dst, `,"scale":`...), float64(f.Image.Width)/float64(width))
	}
	dst = appendInt(append(dst, `,"cols":`...), r.Grid.Cols())
	dst = appendInt(append(dst, `,"rows":`...), r.Grid.Rows())
	dst = append(dst, `,"labels":[`...)
	for _, b := range r.Blocks {
		dst = append(append(dst, e.labels.of(b.Label)...), ',')
	}
	return append(closeList(dst, ']'), '}')
}

func appendRegions(dst []byte, f *pipeline.Frame, r *pipeline.Result) []byte {
	dst = append(dst, '[')
	for _, region := range r.Regions {
		b := toSource(f, region.Box)
		dst = append(dst, `{"box":[`...)
		for _, n := range [...]int{b.Min.X, b.Min.Y, b.Dx(), b.Dy()} {
			dst = append(appendInt(dst, n), ',')
		}
		dst = appendFloat(append(closeList(dst, ']'), `,"novelty":`...), region.Novelty)
		dst = append(dst, "},"...)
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
	return append(append(append(dst, '"'), jsonEscaper.Replace(Printable(s))...), '"')
}
