// Package record writes the pipeline's results as a table, JSON lines or CSV.
// The label, tag and serve commands share it; docs/output.md describes the fields.
package record

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"streamcode/pipeline"
)

// An Encoder turns frames into records. It is not safe for concurrent use.
type Encoder interface {
	// Header returns what precedes the first record, if anything does.
	Header() []byte
	// Append appends the record of f, ending in a newline, to dst.
	// If f.Err is set it is an error record, and r is not used.
	Append(dst []byte, f *pipeline.Frame, r *pipeline.Result) []byte
}

// NewEncoder returns the encoder of a format, "table", "jsonl" or "csv", for
// the results of a model with the given classes.
func NewEncoder(format string, classes []string, blocks bool) (Encoder, error) {
	switch format {
	case "table":
		return NewTable(classes, blocks), nil
	case "jsonl":
		return NewJSONL(blocks), nil
	case "csv":
		return NewCSV(classes, blocks), nil
	}
	return nil, fmt.Errorf("the format %q is none of table, jsonl and csv", format)
}

// Writer is a pipeline.Sink that sends each record at once, in a single write.
type Writer struct {
	out     io.Writer
	encoder Encoder
	pending []byte
}

// NewWriter returns a Writer to out. The header goes with the first record.
func NewWriter(out io.Writer, e Encoder) *Writer {
	return &Writer{out: out, encoder: e, pending: e.Header()}
}

// Write implements pipeline.Sink.
func (w *Writer) Write(f *pipeline.Frame, r *pipeline.Result) error {
	record := w.encoder.Append(w.pending, f, r)
	w.pending = record[:0]
	_, err := w.out.Write(record)
	return err
}

// midVideo reports whether a frame without a result has a place in its source.
func midVideo(f *pipeline.Frame) bool {
	return f.Event == pipeline.Dark || f.Event == "" && !f.Still && f.Index > 0
}

// AppendTime appends t as every record shows it: RFC 3339 in UTC, to the microsecond.
func AppendTime(dst []byte, t time.Time) []byte {
	return t.UTC().AppendFormat(dst, "2006-01-02T15:04:05.000000Z")
}

// latency returns the seconds since a live frame was captured.
func latency(f *pipeline.Frame) float64 { return time.Since(f.Captured).Seconds() }

func appendInt(dst []byte, n int) []byte { return strconv.AppendInt(dst, int64(n), 10) }

// appendFloat appends x to at most six decimals, or null if it is not finite.
func appendFloat(dst []byte, x float64) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(dst, "null"...)
	}
	dst = strconv.AppendFloat(dst, x, 'f', 6, 64)
	for n := len(dst); dst[n-1] == '0' && dst[n-2] != '.'; n-- {
		dst = dst[:n-1]
	}
	return dst
}
