package serve

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/internal/palette"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// state is the answer to a question about the server, and to every change of it.
type state struct {
	Sources []feedStatus `json:"sources"`
	Palette []string     `json:"palette"` // by class, as in overlays
	teach.Status
}

func (s *Server) state(w http.ResponseWriter, _ *http.Request) error {
	v := state{Sources: []feedStatus{}, Status: s.options.Teacher.Status()}
	for _, feed := range s.allFeeds() {
		v.Sources = append(v.Sources, feed.status())
	}
	names := s.options.Teacher.Labeller().Model().Classes
	if len(v.Classes) > 0 {
		names = nil
	}
	for _, class := range v.Classes {
		names = append(names, class.Name)
	}
	const spare = 12 // for classes that are named and not yet painted
	for _, c := range palette.Of(slices.Concat(names, make([]string, spare))) {
		v.Palette = append(v.Palette, palette.Hex(c))
	}
	return writeJSON(w, v)
}

// change reads a request's JSON, applies it, and answers with the new state.
func change[T any](s *Server, w http.ResponseWriter, r *http.Request, apply func(T) error) error {
	data, err := readBody(w, r, 4<<20)
	if err != nil {
		return err
	}
	var body T
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // or a stroke with a misspelt "class" would erase
	if err := decoder.Decode(&body); err != nil {
		return statusError{http.StatusBadRequest, fmt.Errorf("the request's JSON: %w", err)}
	}
	if err := apply(body); err != nil {
		return err
	}
	return s.state(w, r)
}

func (s *Server) screenOf(r *http.Request) (*screen, error) {
	feeds := s.allFeeds()
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil || n < 0 || n >= len(feeds) {
		return nil, statusError{http.StatusNotFound, errors.New("there is no such source")}
	}
	return &feeds[n].screen, nil
}

// liveView answers with the next view after the one that was seen. As viewers ask
// for each, a slow one gets fewer and nothing queues.
func (s *Server) liveView(w http.ResponseWriter, r *http.Request) error {
	screen, err := s.screenOf(r)
	if err != nil {
		return err
	}
	seen, _ := strconv.Atoi(r.URL.Query().Get("seen")) // 0 is none
	screen.await(r.Context(), seen)
	data, err := screen.view(seen, &s.options)
	switch {
	case err != nil:
		return err
	case data == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		write(w, "application/json", data)
	}
	return nil
}

func (s *Server) freeze(w http.ResponseWriter, r *http.Request) error {
	screen, err := s.screenOf(r)
	if err != nil {
		return err
	}
	img, ok := screen.picture()
	if !ok {
		return statusError{http.StatusConflict, errors.New("the source has given no frame yet")}
	}
	return writeJSON(w, map[string]string{"id": s.options.Teacher.Freeze(img)})
}

func (s *Server) exampleView(w http.ResponseWriter, r *http.Request) error {
	e, err := s.options.Teacher.Example(r.PathValue("id"))
	if err != nil {
		return err
	}
	labeller := s.options.Teacher.Labeller()
	var result pipeline.Result
	if err := labeller.Process(&result, &pipeline.Frame{Image: e.Image}); err != nil {
		return err
	}
	v := newView(&result, labeller.Threshold)
	v.Painted = e.Labels
	return writeJSON(w, v)
}

func (s *Server) examplePicture(w http.ResponseWriter, r *http.Request) error {
	e, err := s.options.Teacher.Example(r.PathValue("id"))
	if err != nil {
		return err
	}
	side := 4096
	if r.URL.Query().Has("thumbnail") {
		side = 240
	}
	data, err := s.options.EncodeJPEG(reduce(new(plugins.Image), &e.Image, side), 90)
	if err == nil {
		write(w, "image/jpeg", data)
	}
	return err
}

func (s *Server) paint(w http.ResponseWriter, r *http.Request) error {
	return change(s, w, r, func(strokes []teach.Stroke) error { return s.options.Teacher.Paint(r.PathValue("id"), strokes...) })
}

func (s *Server) forget(w http.ResponseWriter, r *http.Request) error {
	return change(s, w, r, func(body struct{ Class string }) error { return s.options.Teacher.Forget(body.Class) })
}

func (s *Server) undo(w http.ResponseWriter, r *http.Request) error {
	if err := s.options.Teacher.Undo(); err != nil {
		return err
	}
	return s.state(w, r)
}

func (s *Server) chooseModel(w http.ResponseWriter, r *http.Request) error {
	return change(s, w, r, func(body struct{ Taught bool }) error { return s.options.Teacher.Use(body.Taught) })
}

func (s *Server) saveModel(w http.ResponseWriter, _ *http.Request) error {
	if s.options.Teacher.Status().Training {
		return statusError{http.StatusConflict, errors.New("the model is still learning the last stroke: try again in a moment")}
	}
	data, err := s.options.Teacher.Labeller().Export().MarshalBinary()
	if err == nil {
		w.Header().Set("Content-Disposition", `attachment; filename="streamcode.model"`)
		write(w, "application/octet-stream", data)
	}
	return err
}

func (s *Server) setThreshold(w http.ResponseWriter, r *http.Request) error {
	t := s.options.Teacher
	return change(s, w, r, func(body struct{ Threshold float64 }) error {
		return t.SetThreshold(t.Labeller().Model(), body.Threshold)
	})
}

// maxMeasureSeconds is the most seconds that a measurement takes.
const maxMeasureSeconds = 30

// measureThreshold takes what all sources show for some seconds as normal.
func (s *Server) measureThreshold(w http.ResponseWriter, r *http.Request) error {
	const defaultSeconds = 3
	return change(s, w, r, func(body struct{ Seconds float64 }) error {
		seconds := cmp.Or(body.Seconds, defaultSeconds)
		if seconds < 0 || seconds > maxMeasureSeconds {
			return statusError{http.StatusBadRequest, fmt.Errorf("seconds is above 0 and at most %d", maxMeasureSeconds)}
		}
		labeller := s.options.Teacher.Labeller()
		normal := &teach.Normal{Model: labeller.Model(), InUse: labeller.Labeller.Threshold()}
		for _, feed := range s.allFeeds() {
			if err := feed.screen.addStill(normal, labeller); err != nil {
				return err
			}
		}
		s.watch(r.Context(), normal, time.Duration(seconds*float64(time.Second)))
		threshold, err := normal.Threshold()
		if err = cmp.Or(r.Context().Err(), err); err != nil {
			return err
		}
		return s.options.Teacher.SetThreshold(normal.Model, threshold)
	})
}

// watch adds every result to normal for a period, and beyond it until a slow camera has given one.
func (s *Server) watch(ctx context.Context, normal *teach.Normal, period time.Duration) {
	ctx, stop := context.WithTimeout(ctx, maxMeasureSeconds*time.Second)
	defer stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.normals = append(s.normals, normal)
	isLive := func(d *feed) bool { return d.status().State == stateLive }
	for waiting := true; waiting; period = 100 * time.Millisecond {
		s.mu.Unlock()
		select {
		case <-ctx.Done():
		case <-time.After(period):
		}
		s.mu.Lock()
		waiting = ctx.Err() == nil && normal.Empty() && slices.ContainsFunc(s.feeds, isLive)
	}
	s.normals = slices.DeleteFunc(s.normals, func(n *teach.Normal) bool { return n == normal })
}
