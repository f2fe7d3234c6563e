package serve

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"streamcode/cmd/streamcode/internal/keep"
)

// metrics holds those that have the label "source".
type metrics struct {
	registry                          *prometheus.Registry
	frames, dropped, outages, defects *prometheus.CounterVec
	up                                *prometheus.GaugeVec
	latency                           *prometheus.HistogramVec
}

func newMetrics(kept *keep.Store) *metrics {
	registry, source := prometheus.NewRegistry(), []string{"source"}
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, source)
	}
	factory.NewCounterFunc(prometheus.CounterOpts{Name: "streamcode_unkept_defects_total", Help: "Defects that could not be saved."},
		func() float64 { return float64(kept.Counts().Unsaved) })
	return &metrics{
		registry: registry,
		frames:   counter("streamcode_frames_total", "Frames labelled."),
		dropped:  counter("streamcode_dropped_frames_total", "Frames that gave way to a newer one."),
		outages:  counter("streamcode_outages_total", "Times that frames stopped arriving."),
		defects:  counter("streamcode_defects_total", "Defects, each once however many frames show it."),
		up:       factory.NewGaugeVec(prometheus.GaugeOpts{Name: "streamcode_source_up", Help: "0 while a source is out, dark, frozen, failing or ended."}, source),
		latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "streamcode_latency_seconds", Help: "From a live frame's capture to its record.",
			Buckets: []float64{0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.075, 0.1, 0.25, 0.5, 1},
		}, source),
	}
}
