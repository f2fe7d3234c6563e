package serve

import (
	"net/http"

	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/cmd/streamcode/internal/teach"
)

// state is the answer to a question about the server, and to every change of it.
type state struct {
	Sources []feedStatus `json:"sources"`
	Defects keep.Counts  `json:"defects"`
	teach.Status

	// What the request did, where the rest does not show it.
	Notice  string `json:"notice,omitempty"`
	Example string `json:"example,omitempty"` // the frame that an undo or a redo changed
}

func (s *Server) currentState() state {
	v := state{Sources: []feedStatus{}, Defects: s.options.Station.Kept.Counts(), Status: s.options.Teacher.Status()}
	for _, feed := range s.allFeeds() {
		status := feed.status()
		if feed.id == filesFeed {
			status.Pictures = s.album.len()
		}
		v.Sources = append(v.Sources, status)
	}
	return v
}

func (s *Server) state(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, s.currentState())
}

// notify answers with the state, and a sentence on what the request did.
func (s *Server) notify(w http.ResponseWriter, notice string) error {
	v := s.currentState()
	v.Notice = notice
	return writeJSON(w, v)
}

// changing returns the handler that makes a change, and answers with the new state.
func (s *Server) changing(apply func(*http.Request) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := apply(r); err != nil {
			return err
		}
		return s.state(w, r)
	}
}

// changingBy is like changing, for a request whose body is JSON.
func changingBy[T any](s *Server, apply func(*http.Request, T) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var body T
		if err := readJSON(w, r, &body); err != nil {
			return err
		}
		if err := apply(r, body); err != nil {
			return err
		}
		return s.state(w, r)
	}
}
