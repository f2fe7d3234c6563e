package export

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"streamcode/internal/quote"
	"streamcode/pipeline"
)

// JSONL writes a line of JSON for each row, and sends each frame's lines at once.
type JSONL struct {
	gatherer
	out   io.Writer
	lines []byte
}

// NewJSONL returns a writer to out.
func NewJSONL(out io.Writer, o Options) *JSONL { return &JSONL{gatherer: newGatherer(o), out: out} }

// Write implements pipeline.Sink.
func (w *JSONL) Write(f *pipeline.Frame, r *pipeline.Result) error {
	source, err := json.Marshal(quote.Printable(f.Source))
	if err != nil {
		return err
	}
	start := fmt.Appendf(nil, `{"source":%s,"frame":%d,"time":%.6f`, source, f.Index, f.Time.Seconds())
	w.lines = w.lines[:0]
	for row := range w.rows(f, r) {
		w.lines = append(w.lines, start...)
		w.lines = appendList(w.lines, "box", row.box[:], appendInt)
		w.lines = appendList(w.lines, "atoms", row.atoms, appendInt)
		w.lines = appendList(w.lines, "weights", row.weights, appendFloat)
		w.lines = append(w.lines, "}\n"...)
	}
	_, err = w.out.Write(w.lines)
	return err
}

func appendList[T any](dst []byte, key string, items []T, appendItem func([]byte, T) []byte) []byte {
	dst = append(append(append(dst, `,"`...), key...), `":[`...)
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, item)
	}
	return append(dst, ']')
}

func appendInt(dst []byte, n int32) []byte { return strconv.AppendInt(dst, int64(n), 10) }

// appendFloat appends the fewest digits that read back as x.
func appendFloat(dst []byte, x float32) []byte {
	return strconv.AppendFloat(dst, float64(x), 'g', -1, 32)
}
