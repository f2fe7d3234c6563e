// Package event turns a stream of results into debounced changes of label, for
// the --events and --mqtt flags.
package event

import (
	"encoding/json"
	"io"
	"sync"
	"time"

	"streamcode/cmd/streamcode/internal/record"
	"streamcode/internal/quote"
	"streamcode/pipeline"
)

// Changed is the kind of event for a new label. The others are pipeline.Outage, Dark and Frozen.
const Changed = "changed"

// An Event is a change in what a source shows.
type Event struct {
	Source     string   `json:"source"`
	Kind       string   `json:"event"`
	Frame      *int     `json:"frame,omitempty"` // at which the change had lasted long enough
	Time       *float64 `json:"time,omitempty"`
	Captured   string   `json:"captured,omitempty"`
	Label      string   `json:"label,omitempty"`
	Confidence float32  `json:"confidence,omitempty"`
	Previous   string   `json:"previous,omitempty"` // the label until now, if there was one
	Error      string   `json:"error,omitempty"`
}

// Printer returns a function that writes an event to w as a line of JSON, in
// one write. It is safe for concurrent use.
func Printer(w io.Writer) func(Event) error {
	var mu sync.Mutex
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return func(e Event) error {
		mu.Lock()
		defer mu.Unlock()
		return encoder.Encode(e)
	}
}

// A state is what a source shows: a label, or else an event.
type state struct{ label, event string }

// isBreak reports whether s is a break in the flow of pictures, which has lasted already.
func (s state) isBreak() bool { return s.event == pipeline.Outage || s.event == pipeline.Frozen }

type history struct {
	reported, candidate state
	since               time.Duration // when the candidate appeared
}

// A Detector is a pipeline.Sink that reports a source's first state and an
// outage at once, and any other change when it has lasted.
type Detector struct {
	debounce  time.Duration
	report    func(Event) error
	histories pipeline.PerSource[history]
}

// NewDetector returns a Detector of changes that last for debounce.
func NewDetector(debounce time.Duration, report func(Event) error) *Detector {
	return &Detector{debounce: debounce, report: report}
}

// Write implements pipeline.Sink.
func (d *Detector) Write(f *pipeline.Frame, r *pipeline.Result) error {
	now := state{event: f.Event}
	if f.Repeated { // its label is no news, and the freeze is an event of its own
		return nil
	}
	if r != nil {
		now.label = quote.Printable(r.Name(r.Label))
	} else if f.Event == "" {
		return nil
	}
	h := d.histories.Of(f)
	if now != h.candidate {
		h.candidate, h.since = now, f.Time
	}
	atOnce := h.reported == state{} || h.reported.isBreak() || now.isBreak()
	if now == h.reported || !atOnce && f.Time-h.since < d.debounce {
		return nil
	}
	e := Event{Source: quote.Printable(f.Source), Kind: now.event, Label: now.label, Previous: h.reported.label}
	h.reported = now
	if !now.isBreak() {
		e.Frame, e.Time = new(f.Index), new(float64(f.Time.Microseconds())/1e6)
	}
	if f.Live() {
		e.Captured = string(record.AppendTime(nil, f.Captured))
	}
	if r != nil {
		e.Kind, e.Confidence = Changed, float32(r.Confidence)
	} else {
		e.Error = f.Err.Error()
	}
	return d.report(e)
}
