// Package event turns a stream of results into events: debounced changes of
// label, and defects, each at once and once.
package event

import (
	"bytes"
	"encoding/json"
	"time"

	"streamcode/cmd/streamcode/internal/record"
	"streamcode/internal/quote"
	"streamcode/pipeline"
)

// The kinds of event, beside pipeline.Outage, Dark and Frozen.
const (
	Changed = "changed" // a new label
	Defect  = "defect"  // a defect has come into view
)

// An Event is a change in what a source shows.
type Event struct {
	Source     string   `json:"source"`
	Kind       string   `json:"event"`
	Frame      *int     `json:"frame,omitempty"` // at which a change had lasted long enough, or a defect appeared
	Time       *float64 `json:"time,omitempty"`
	Captured   string   `json:"captured,omitempty"`
	Label      string   `json:"label,omitempty"`
	Confidence float32  `json:"confidence,omitempty"`
	Previous   string   `json:"previous,omitempty"` // the label until now, if there was one
	Error      string   `json:"error,omitempty"`

	// Only a defect has these.
	ID      string          `json:"id,omitempty"`
	Score   float32         `json:"score,omitempty"`
	Regions json.RawMessage `json:"regions,omitempty"` // as in a record
}

// Line returns e as a line of JSON.
func (e Event) Line() ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(e)
	return line.Bytes(), err
}

// newEvent returns an event of a kind, with f's source and place in it.
func newEvent(kind string, f *pipeline.Frame) Event {
	e := Event{Source: quote.Printable(f.Source), Kind: kind}
	if !isBreak(f.Event) {
		e.Frame, e.Time = new(f.Index), new(float64(f.Time.Microseconds())/1e6)
	}
	if f.Live() {
		e.Captured = string(record.AppendTime(nil, f.Captured))
	}
	return e
}

// isBreak reports whether an event is a break in the flow of pictures, which has lasted already.
func isBreak(kind string) bool { return kind == pipeline.Outage || kind == pipeline.Frozen }

// A Report receives an event with its frame and result, and must keep neither.
// It gives a defect its ID. The result of a defect has only that defect's regions.
type Report func(*Event, *pipeline.Frame, *pipeline.Result) error

// A state is what a source shows: a label, or else an event.
type state struct{ label, event string }

type history struct {
	reported, candidate state
	since               time.Duration // when the candidate appeared
}

// Changes returns a sink that reports a source's first state and an outage at
// once, and any other change when it has lasted for debounce.
func Changes(debounce time.Duration, report Report) pipeline.Sink {
	var histories pipeline.PerSource[history]
	return pipeline.SinkFunc(func(f *pipeline.Frame, r *pipeline.Result) error {
		if f.Repeated { // its label is no news, and the freeze is an event of its own
			return nil
		}
		now := state{event: f.Event}
		if r != nil {
			now.label = quote.Printable(r.Name(r.Label))
		} else if f.Event == "" {
			return nil
		}
		h := histories.Of(f)
		if now != h.candidate {
			h.candidate, h.since = now, f.Time
		}
		atOnce := h.reported == state{} || isBreak(h.reported.event) || isBreak(now.event)
		due := atOnce || f.Time-h.since >= debounce
		if now == h.reported || !due {
			return nil
		}
		e := newEvent(now.event, f)
		e.Label, e.Previous = now.label, h.reported.label
		h.reported = now
		if r != nil {
			e.Kind, e.Confidence = Changed, float32(r.Confidence)
		} else {
			e.Error = f.Err.Error()
		}
		return report(&e, f, r)
	})
}
