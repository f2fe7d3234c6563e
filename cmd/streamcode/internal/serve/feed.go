package serve

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/internal/quote"
	"streamcode/pipeline"
)

// A feed is what the server knows of one source.
type feed struct {
	name    string
	id      string // the name in the API and the metrics, which must be UTF-8
	metrics *metrics
	screen  screen

	mu          sync.Mutex
	latest      feedStatus // without the rate and latencies, which come from samples
	live, ended bool
	lastFailed  time.Time // when a frame last had the verdict fail
	samples     []sample  // of the last window
}

// window is the time over which the page's frame rate and latency are taken.
const window = 5 * time.Second

// failHold is how long a live source keeps the verdict fail, so that a person can see it.
const failHold = time.Second

type sample struct {
	at      time.Time
	latency time.Duration
}

// The states of a feed, beside pipeline.Outage, Dark and Frozen.
const (
	stateWaiting = "waiting"
	stateLive    = "live"
	stateFile    = "file"
	stateFailed  = "failed"
	stateEnded   = "ended"
)

type feedStatus struct {
	ID        string  `json:"id"`
	Name      string  `json:"name"` // the ID, or the latest file
	State     string  `json:"state"`
	Error     string  `json:"error,omitempty"`
	Frames    int     `json:"frames"`
	Dropped   int     `json:"dropped"`
	Rate      float64 `json:"frames_per_second"`
	Latency   float64 `json:"latency"`     // the median, in seconds
	Latency99 float64 `json:"latency_p99"` // likewise

	Verdict  pipeline.Verdict `json:"verdict,omitempty"`
	Passed   int              `json:"passed"`
	Failed   int              `json:"failed"`
	Pictures int              `json:"pictures,omitempty"` // in the album, with those that could not be read
}

func newFeed(name string, m *metrics) *feed {
	id := quote.Printable(name)
	// A counter must exist for its first count to be a rise.
	m.defects.WithLabelValues(id)
	m.outages.WithLabelValues(id)
	return &feed{
		name: name, id: id, metrics: m,
		screen: screen{preview: preview{Source: id}},
		latest: feedStatus{ID: id, Name: id, State: stateWaiting},
	}
}

// count adds a frame to the status and the metrics.
func (d *feed) count(f *pipeline.Frame, r *pipeline.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	m, s := d.metrics, &d.latest
	m.dropped.WithLabelValues(d.id).Add(float64(max(f.Dropped-s.Dropped, 0)))
	if f.Event == pipeline.Outage && s.State != pipeline.Outage {
		m.outages.WithLabelValues(d.id).Inc()
	}
	s.Name, s.Dropped = quote.Printable(f.Source), max(f.Dropped, s.Dropped)
	d.live = f.Live() || f.Event != ""
	defer d.settle()
	if f.Err != nil {
		s.Verdict = ""
		s.State, s.Error = cmp.Or(f.Event, stateFailed), f.Err.Error()
		return
	}
	s.State, s.Error = stateFile, ""
	s.Frames++
	m.frames.WithLabelValues(d.id).Inc()
	now := sample{at: time.Now()}
	s.Verdict = r.Verdict
	switch r.Verdict {
	case pipeline.Pass:
		s.Passed++
	case pipeline.Fail:
		s.Failed++
		d.lastFailed = now.at
	}
	if !f.Captured.IsZero() {
		s.State, now.latency = stateLive, now.at.Sub(f.Captured)
		m.latency.WithLabelValues(d.id).Observe(now.latency.Seconds())
	}
	if f.Repeated {
		s.State, s.Error = pipeline.Frozen, live.ErrFrozen.Error()
	}
	if !f.Still { // pictures have no rate
		d.samples = append(d.recent(), now)
	}
}

func (d *feed) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended, d.latest.Name = true, d.id
	d.settle()
}

// settle completes a change of status. A source's last frames may come after its end.
func (d *feed) settle() {
	if d.ended && d.latest.State != stateFailed {
		d.latest.State, d.latest.Error = stateEnded, "the source has ended"
	}
	up := 0.0
	if d.latest.Error == "" {
		up = 1
	}
	d.metrics.up.WithLabelValues(d.id).Set(up)
}

// fault returns the state of a live source that gives no usable pictures, or else "".
func (d *feed) fault() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.latest.Error != "" && (d.live || d.ended) {
		return d.latest.State
	}
	return ""
}

func (d *feed) recent() []sample {
	for len(d.samples) > 0 && time.Since(d.samples[0].at) > window {
		d.samples = d.samples[1:]
	}
	return d.samples
}

func (d *feed) status() feedStatus {
	d.mu.Lock()
	s, samples := d.latest, slices.Clone(d.recent())
	if s.State == stateLive && time.Since(d.lastFailed) < failHold {
		s.Verdict = pipeline.Fail
	}
	d.mu.Unlock()
	if n := len(samples); n > 1 && s.Error == "" {
		s.Rate = float64(n-1) / max(samples[n-1].at.Sub(samples[0].at), time.Microsecond).Seconds()
		slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.latency, b.latency) })
		s.Latency, s.Latency99 = samples[n/2].latency.Seconds(), samples[n*99/100].latency.Seconds()
	}
	return s
}
