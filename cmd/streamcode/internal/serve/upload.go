package serve

import (
	"io"
	"net/http"
	"time"
)

// Limits on a request's body. Small ones are read at once, however many there
// are, so that a stalled client holds up nobody else.
const (
	MaxUpload   = 64 << 20 // bytes in a posted picture
	smallUpload = 4 << 20  // bytes that are read without waiting for a turn
	maxUploads  = 4        // larger bodies in memory, and pictures being labelled
	idleTimeout = 10 * time.Second
)

// turns lets a fixed number of requests do something at one time.
type turns chan struct{}

// take waits for a turn, which the caller gives back.
func (t turns) take(r *http.Request) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-r.Context().Done():
		return r.Context().Err()
	}
}

func (t turns) giveBack() { <-t }

// An upload is a request's body that must keep arriving, and needs a turn to grow large.
type upload struct {
	request  *http.Request
	body     io.ReadCloser
	control  *http.ResponseController
	deadline time.Time
	large    turns
	hasTurn  bool
	size     int
}

// limitUpload makes r's body an upload. The caller calls done when it no longer holds the data.
func (s *Server) limitUpload(w http.ResponseWriter, r *http.Request) (done func()) {
	u := &upload{request: r, body: r.Body, control: http.NewResponseController(w), deadline: time.Now().Add(ioTimeout), large: s.largeUploads}
	r.Body = u
	return func() {
		if u.hasTurn {
			u.large.giveBack()
		}
	}
}

func (u *upload) Read(p []byte) (int, error) {
	if u.size > smallUpload && !u.hasTurn {
		if err := u.large.take(u.request); err != nil {
			return 0, err
		}
		u.hasTurn, u.deadline = true, time.Now().Add(ioTimeout)
	}
	patience := min(idleTimeout, time.Until(u.deadline))
	_ = u.control.SetReadDeadline(time.Now().Add(patience)) // every real connection can
	n, err := u.body.Read(p)
	u.size += n
	return n, err
}

func (u *upload) Close() error { return u.body.Close() }
