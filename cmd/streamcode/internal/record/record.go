// Package record writes the pipeline's results as a table, JSON lines or CSV.
// The label, tag and serve commands share it; docs/output.md describes the fields.
package record

import (
	"fmt"
	"io"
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

// latency returns the seconds since a live frame was captured.
func latency(f *pipeline.Frame) float64 { return time.Since(f.Captured).Seconds() }
