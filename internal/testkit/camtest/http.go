package camtest

import (
	"fmt"
	"net/http"
)

func (c *Camera) serveHTTP() {
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, given := r.BasicAuth()
		if user != User || password != Password {
			if given {
				c.Refused.Add(1)
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="camera"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
		c.play(r.Context().Done(), func(frame []byte) error {
			fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(frame), frame)
			return http.NewResponseController(w).Flush()
		})
	})}
	go server.Serve(c.port) //nolint:errcheck // it ends when it is closed
	c.t.Cleanup(func() { server.Close() })
}
