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
	label   string // the name in metrics, which must be UTF-8
	metrics *metrics
	screen  screen

	mu          sync.Mutex
	latest      feedStatus // without the rate and latencies, which come from samples
	live, ended bool
	samples     []sample // of the last window
}

// window is the time over which the page's frame rate and latency are taken.
const window = 5 * time.Second

type sample struct {
	at      time.Time
	latency time.Duration
}

// The states of a feed, beside pipeline.Outage, Dark and Frozen.
const (
	stateLive   = "live"
	stateFile   = "file"
	stateFailed = "failed"
	stateEnded  = "ended"
)

type feedStatus struct {
	Name      string  `json:"name"`
	State     string  `json:"state"`
	Error     string  `json:"error,omitempty"`
	Frames    int     `json:"frames"`
	Dropped   int     `json:"dropped"`
	Rate      float64 `json:"frames_per_second"`
	Latency   float64 `json:"latency"`     // the median, in seconds
	Latency99 float64 `json:"latency_p99"` // likewise
}

func newFeed(name string, m *metrics) *feed {
	return &feed{name: name, label: quote.Printable(name), metrics: m}
}

// count adds a frame to the status and the metrics.
func (d *feed) count(f *pipeline.Frame) {
	d.mu.Lock()
	defer d.mu.Unlock()
	m, s := d.metrics, &d.latest
	m.dropped.WithLabelValues(d.label).Add(float64(max(f.Dropped-s.Dropped, 0)))
	if outages := m.outages.WithLabelValues(d.label); f.Event == pipeline.Outage && s.State != pipeline.Outage {
		outages.Inc()
	}
	s.Name, s.Dropped = quote.Printable(f.Source), max(f.Dropped, s.Dropped)
	d.live = f.Live() || f.Event != ""
	defer d.settle()
	if f.Err != nil {
		s.State, s.Error = cmp.Or(f.Event, stateFailed), f.Err.Error()
		return
	}
	s.State, s.Error = stateFile, ""
	s.Frames++
	m.frames.WithLabelValues(d.label).Inc()
	now := sample{at: time.Now()}
	if !f.Captured.IsZero() {
		s.State, now.latency = stateLive, now.at.Sub(f.Captured)
		m.latency.WithLabelValues(d.label).Observe(now.latency.Seconds())
	}
	if f.Repeated {
		s.State, s.Error = pipeline.Frozen, live.ErrFrozen.Error()
	}
	d.samples = append(d.recent(), now)
}

func (d *feed) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended, d.latest.Name = true, d.label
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
	d.metrics.up.WithLabelValues(d.label).Set(up)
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
	d.mu.Unlock()
	if n := len(samples); n > 1 && s.Error == "" {
		s.Rate = float64(n-1) / max(samples[n-1].at.Sub(samples[0].at), time.Microsecond).Seconds()
		slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.latency, b.latency) })
		s.Latency, s.Latency99 = samples[n/2].latency.Seconds(), samples[n*99/100].latency.Seconds()
	}
	return s
}
