package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"
)

// asksFor reports whether a request's query turns an option on.
func asksFor(r *http.Request, option string) (bool, error) {
	query := r.URL.Query()
	if query.Get(option) == "" {
		return query.Has(option), nil
	}
	on, err := strconv.ParseBool(query.Get(option))
	if err != nil {
		return false, statusError{http.StatusBadRequest, fmt.Errorf("%s is true or false", option)}
	}
	return on, nil
}

func readJSON(w http.ResponseWriter, r *http.Request, body any) error {
	data, err := readBody(w, r, smallUpload)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // or a stroke with a misspelt "class" would erase
	if err := decoder.Decode(body); err != nil {
		return statusError{http.StatusBadRequest, fmt.Errorf("the request's JSON: %w", err)}
	}
	return nil
}

// readBody returns the body or, if it is a form, its first file.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	errLarge := statusError{http.StatusRequestEntityTooLarge, fmt.Errorf("the request is over the limit of %d MiB", limit>>20)}
	if r.ContentLength > limit {
		return nil, errLarge
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(ioTimeout)) // every real connection can
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	data, err := readFirstFile(r)
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, errLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, statusError{http.StatusRequestTimeout, errors.New("the request's body stalled, or took too long to arrive")}
	case err != nil:
		return nil, statusError{http.StatusBadRequest, err}
	}
	return data, nil
}

func readFirstFile(r *http.Request) ([]byte, error) {
	form, err := r.MultipartReader()
	if err != nil {
		return io.ReadAll(r.Body)
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return nil, fmt.Errorf("the form has no file: %w", err)
		}
		if part.FileName() != "" {
			return io.ReadAll(part)
		}
	}
}
