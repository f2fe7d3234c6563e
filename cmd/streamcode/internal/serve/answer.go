package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"

	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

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
	case errors.Is(err, teach.ErrNoExample), errors.Is(err, keep.ErrNoDefect):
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

const thumbnailSide = 240

// writeJPEG answers with a picture, reduced to fit within side.
func writeJPEG(w http.ResponseWriter, img *plugins.Image, side int) error {
	const quality = 90
	data, err := media.EncodeJPEG(reduce(new(plugins.Image), img, side), quality)
	if err == nil {
		write(w, "image/jpeg", data)
	}
	return err
}
