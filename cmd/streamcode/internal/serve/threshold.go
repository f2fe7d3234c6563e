package serve

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/pipeline"
)

func (s *Server) setThreshold(_ *http.Request, body struct{ Threshold float64 }) error {
	t := s.options.Teacher
	return t.SetThreshold(t.Labeller(), body.Threshold)
}

// The seconds that a measurement takes.
const defaultMeasureSeconds, maxMeasureSeconds = 3, 30

// measureThreshold takes what all sources show for some seconds as normal.
func (s *Server) measureThreshold(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Seconds float64
		Picture *int // the file on view, if it is not the latest
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	seconds := cmp.Or(body.Seconds, defaultMeasureSeconds)
	if seconds < 0 || seconds > maxMeasureSeconds {
		return statusError{http.StatusBadRequest, fmt.Errorf("seconds is above 0 and at most %d", maxMeasureSeconds)}
	}
	normal := &teach.Normal{Labeller: s.options.Teacher.Labeller()}
	if err := s.addStills(normal, body.Picture); err != nil {
		return err
	}
	s.watch(r.Context(), normal, time.Duration(seconds*float64(time.Second)))
	if err := r.Context().Err(); err != nil {
		return err
	}
	threshold, flawed, err := normal.Threshold()
	if err != nil {
		return err
	}
	if err := s.options.Teacher.SetThreshold(normal.Labeller, threshold); err != nil {
		return err
	}
	notice := fmt.Sprintf("The threshold is now %.2f.", threshold)
	if flawed > 0 {
		notice += fmt.Sprintf(" Frames that showed a flaw were left out: %d.", flawed)
	}
	return s.notify(w, notice)
}

// addStills adds the pictures on view to normal, as no source repeats them.
func (s *Server) addStills(normal *teach.Normal, picture *int) error {
	for _, feed := range s.allFeeds() {
		f := feed.screen.copyFrame()
		if f == nil || !f.Still {
			continue
		}
		var err error
		if feed.id == filesFeed && picture != nil {
			f, err = s.present(feed, picture)
		}
		var result pipeline.Result
		if err == nil {
			err = normal.Labeller.Process(&result, f)
		}
		if err != nil {
			return err
		}
		normal.Add(feed.id, &result)
	}
	return nil
}

// watch adds every result to normal for a period, and beyond it until a slow camera has given one.
func (s *Server) watch(ctx context.Context, normal *teach.Normal, period time.Duration) {
	ctx, stop := context.WithTimeout(ctx, maxMeasureSeconds*time.Second)
	defer stop()
	s.mu.Lock()
	s.normals = append(s.normals, normal)
	s.mu.Unlock()

	sleep(ctx, period)
	for ctx.Err() == nil && s.awaitsFrame(normal) {
		sleep(ctx, 100*time.Millisecond)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.normals = slices.DeleteFunc(s.normals, func(n *teach.Normal) bool { return n == normal })
}

// awaitsFrame reports whether normal has had no frame, though some source is live.
func (s *Server) awaitsFrame(normal *teach.Normal) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return normal.Empty() && slices.ContainsFunc(s.feeds, func(d *feed) bool { return d.status().State == stateLive })
}

func sleep(ctx context.Context, period time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(period):
	}
}
