// Package serve shows a running pipeline over HTTP: a page for watching and
// teaching, a small API, a health check and metrics. docs/serve.md describes them.
//
// A [Server] is the last sink of the serve command's pipeline. It keeps a feed
// for each source, with its statistics and a recent frame for the page, and
// passes each request that changes the model on to package teach.
package serve

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

//go:embed page
var page embed.FS

// Options configure a Server.
type Options struct {
	Teacher *teach.Teacher

	// Token, if set, must come with every request. Without one, only requests
	// that name a loopback host are answered.
	Token string

	// Decode reads an uploaded picture into f, as m is to see it.
	Decode     func(data []byte, m *models.Model, f *pipeline.Frame) error
	EncodeJPEG func(img *plugins.Image, quality int) ([]byte, error)
}

// A Server is a pipeline.Sink that no viewer can hold up, and an http.Handler.
type Server struct {
	http.Handler
	options Options
	metrics *metrics
	records broadcast

	largeUploads, labelling turns

	mu      sync.Mutex
	feeds   []*feed
	normals []*teach.Normal // the measurements under way
}

// New returns a Server, to which the caller writes what the Teacher has labelled.
func New(o Options) *Server {
	s := &Server{options: o, metrics: newMetrics(), largeUploads: make(turns, maxUploads), labelling: make(turns, maxUploads)}
	s.records.readers = map[*reader]bool{}
	mux := http.NewServeMux()
	assets, _ := fs.Sub(page, "page") // the name is valid
	mux.Handle("GET /", http.FileServerFS(assets))
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET "+healthPath, s.health)
	for pattern, h := range map[string]handler{
		"POST /api/label":                s.label,
		"GET /api/records":               s.streamRecords,
		"GET /api/state":                 s.state,
		"GET /api/model":                 s.saveModel,
		"PUT /api/model":                 s.chooseModel,
		"PUT /api/threshold":             s.setThreshold,
		"POST /api/threshold/measure":    s.measureThreshold,
		"GET /api/sources/{n}/view":      s.liveView,
		"POST /api/sources/{n}/freeze":   s.freeze,
		"GET /api/examples/{id}":         s.exampleView,
		"GET /api/examples/{id}/picture": s.examplePicture,
		"POST /api/examples/{id}/paint":  s.paint,
		"POST /api/forget":               s.forget,
		"POST /api/undo":                 s.undo,
	} {
		mux.Handle(pattern, h)
	}
	s.Handler = guard(o.Token, mux)
	return s
}

// Serve answers requests on l until ctx is done.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	server := &http.Server{
		Handler: s, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, stop := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
	defer stop()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// Write implements pipeline.Sink.
func (s *Server) Write(f *pipeline.Frame, r *pipeline.Result) error {
	s.records.send(f, r)
	s.mu.Lock()
	feed := s.feedOf(f)
	if r != nil {
		for _, n := range s.normals {
			n.Add(r)
		}
	}
	s.mu.Unlock()
	feed.count(f)
	if r != nil {
		feed.screen.offer(f, r, s.options.Teacher.Labeller())
	}
	return nil
}

// Ended says that a live source will give no more frames.
func (s *Server) Ended(source string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.feedOf(&pipeline.Frame{Source: source}).end()
}

// maxFeeds bounds the page's list and the metrics when a source is a large folder.
const maxFeeds = 64

// sharedFeed names the feed of all pictures, and of the videos past maxFeeds.
const sharedFeed = "files"

func (s *Server) feedOf(f *pipeline.Frame) *feed {
	indexOf := func(name string) int {
		return slices.IndexFunc(s.feeds, func(d *feed) bool { return d.name == name })
	}
	name := f.Source
	failedFile := f.Err != nil && !f.Live() && f.Event == ""
	if indexOf(name) < 0 && (f.Still || failedFile || len(s.feeds) >= maxFeeds) {
		name = sharedFeed
	}
	if indexOf(name) < 0 {
		s.feeds = append(s.feeds, newFeed(name, s.metrics))
	}
	return s.feeds[indexOf(name)]
}

func (s *Server) allFeeds() []*feed {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.feeds)
}

// A handler answers a request, or leaves an error to be answered as JSON.
type handler func(http.ResponseWriter, *http.Request) error

// A statusError is an error with its HTTP status.
type statusError struct {
	status int
	error
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h(w, r)
	var known statusError
	switch {
	case err == nil:
		return
	case errors.As(err, &known):
	case errors.As(err, new(teach.RefusalError)):
		known.status = http.StatusBadRequest
	case errors.Is(err, teach.ErrNoExample):
		known.status = http.StatusNotFound
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(known.status, http.StatusInternalServerError))
	_ = writeJSON(w, map[string]string{"error": err.Error()}) // strings always encode
}

func writeJSON(w http.ResponseWriter, v any) error {
	data, err := json.Marshal(v)
	if err == nil {
		write(w, "application/json", append(data, '\n'))
	}
	return err
}

func write(w http.ResponseWriter, contentType string, data []byte) {
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(data) // it fails only if the client has gone
}
