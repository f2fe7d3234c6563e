package station

import (
	"cmp"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"streamcode/cmd/streamcode/internal/record"
	"streamcode/internal/quote"
	"streamcode/pipeline"
)

// A health is a sink that counts frames, and knows how each live source last was.
type health struct {
	silence         time.Duration // after which a source is not being inspected, for whatever cause
	frames, defects atomic.Int64

	mu      sync.Mutex
	sources map[string]lastFrame
}

type lastFrame struct {
	at    time.Time
	fault string
}

func (h *health) Write(f *pipeline.Frame, r *pipeline.Result) error {
	if r != nil {
		h.frames.Add(1)
	}
	if !f.Live() {
		return nil
	}
	last := lastFrame{at: time.Now()}
	switch {
	case f.Err != nil:
		last.fault = cmp.Or(f.Event, "failed")
	case f.Repeated:
		last.fault = pipeline.Frozen
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sources == nil {
		h.sources = map[string]lastFrame{}
	}
	h.sources[f.Source] = last
	return nil
}

// faults returns what is wrong with each live source that is not being inspected.
func (h *health) faults() map[string]string {
	h.mu.Lock()
	defer h.mu.Unlock()
	faults := map[string]string{}
	for name, last := range h.sources {
		if last.fault != "" || time.Since(last.at) > h.silence {
			faults[quote.Printable(name)] = cmp.Or(last.fault, "silent")
		}
	}
	return faults
}

// state returns the message that the broker retains while the station runs.
func (s *Station) state() []byte {
	state := struct {
		State   string            `json:"state"`
		Faults  map[string]string `json:"faults,omitempty"`
		Frames  int64             `json:"frames"`
		Defects int64             `json:"defects"`
		Unsaved int               `json:"unsaved,omitempty"`
		Updated string            `json:"updated"`
	}{
		State: "online", Faults: s.health.faults(), Frames: s.health.frames.Load(), Defects: s.health.defects.Load(),
		Updated: string(record.AppendTime(nil, time.Now())),
	}
	if len(state.Faults) > 0 {
		state.State = "fault"
	}
	if s.Kept != nil {
		state.Unsaved = s.Kept.Counts().Unsaved
	}
	message, _ := json.Marshal(state) // strings and integers always encode
	return message
}
