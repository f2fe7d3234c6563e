// Package serve shows a running pipeline over HTTP: a page for watching and
// teaching, a small API, a health check and metrics. docs/serve.md describes them.
//
// A [Server] is a sink of the serve command's pipeline. It keeps a feed for each
// source, with its statistics and a recent frame for the page. It passes each
// request that changes the model on to package teach, and shows the defects that
// the station has kept.
package serve

import (
	"context"
	"embed"
	"io/fs"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"streamcode/cmd/streamcode/internal/station"
	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/models"
	"streamcode/pipeline/media"
)

//go:embed page
var page embed.FS

// Options configure a Server.
type Options struct {
	Teacher *teach.Teacher
	Station *station.Station // which keeps defects, and has had no event yet

	// Token, if set, must come with every request. Without one, only requests
	// that name a loopback host are answered.
	Token string

	Streams []string // the sources that are no files, in the order in which they are to be listed

	Reading media.Options                     // of the sources' files
	Posting func(*models.Model) media.Options // of a picture that is posted for a model
}

// A Server is a pipeline.Sink that no viewer can hold up, and an http.Handler.
type Server struct {
	http.Handler
	options Options
	metrics *metrics
	records broadcast
	album   album

	appearances appearances
	lastPosted  atomic.Pointer[[]byte] // the file of the latest posted picture that could be read

	largeUploads, labelling, thumbnails turns

	mu      sync.Mutex
	feeds   []*feed
	normals []*teach.Normal // the measurements under way
}

// New returns a Server, to which the caller writes what the Teacher has labelled.
func New(o Options) *Server {
	s := &Server{
		options: o, metrics: newMetrics(o.Station.Kept),
		largeUploads: make(turns, maxUploads), labelling: make(turns, maxUploads), thumbnails: make(turns, 1),
	}
	s.records.readers = map[*reader]bool{}
	for _, name := range o.Streams {
		s.feeds = append(s.feeds, newFeed(name, s.metrics))
	}
	o.Station.Follow(s.followDefect)
	s.Handler = guard(o.Token, s.routes())
	return s
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	assets, _ := fs.Sub(page, "page") // the name is valid
	mux.Handle("GET /", http.FileServerFS(assets))
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET "+healthPath, s.health)
	for pattern, h := range map[string]handler{
		"POST /api/label":                 s.label,
		"GET /api/records":                s.streamRecords,
		"GET /api/state":                  s.state,
		"GET /api/model":                  s.saveModel,
		"PUT /api/model":                  changingBy(s, s.chooseModel),
		"PUT /api/threshold":              changingBy(s, s.setThreshold),
		"POST /api/threshold/measure":     s.measureThreshold,
		"GET /api/sources/{n}/view":       s.liveView,
		"POST /api/sources/{n}/freeze":    s.freeze,
		"GET /api/examples/{id}":          s.exampleView,
		"GET /api/examples/{id}/picture":  s.examplePicture,
		"PUT /api/examples/{id}/picture":  s.restoreExample,
		"POST /api/examples/{id}/paint":   changingBy(s, s.paint),
		"POST /api/examples/{id}/keep":    s.changing(s.keepLabels),
		"POST /api/examples/{id}/clear":   s.changing(s.clear),
		"POST /api/examples/{id}/review":  s.reviewExample,
		"POST /api/classes":               changingBy(s, s.nameClass),
		"POST /api/forget":                changingBy(s, s.forget),
		"POST /api/undo":                  s.retracing("Undid", s.options.Teacher.Undo),
		"POST /api/redo":                  s.retracing("Redid", s.options.Teacher.Redo),
		"GET /api/defects":                s.listDefects,
		"GET /api/defects/{id}/picture":   s.defectPicture,
		"GET /api/defects/{id}/marked":    s.markedPicture,
		"GET /api/defects/{id}/thumbnail": s.defectThumbnail,
		"POST /api/defects/{id}/review":   s.reviewDefect,
	} {
		mux.Handle(pattern, h)
	}
	return mux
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
