package serve

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"streamcode/cmd/streamcode/internal/record"
	"streamcode/pipeline"
)

// Limits on clients.
const (
	maxBehind = 512 // records that a reader has yet to take
	ioTimeout = time.Minute
)

const jsonLines = "application/x-ndjson"

func wantsBlocks(r *http.Request) (bool, error) {
	query := r.URL.Query()
	blocks, err := strconv.ParseBool(cmp.Or(query.Get("blocks"), strconv.FormatBool(query.Has("blocks"))))
	if err != nil {
		return false, statusError{http.StatusBadRequest, errors.New("blocks is true or false")}
	}
	return blocks, nil
}

// label answers a posted picture with its record.
func (s *Server) label(w http.ResponseWriter, r *http.Request) error {
	blocks, err := wantsBlocks(r)
	if err != nil {
		return err
	}
	done := s.limitUpload(w, r)
	defer done()
	data, err := readBody(w, r, MaxUpload)
	if err != nil {
		return err
	}
	if err := s.labelling.take(r); err != nil {
		return err
	}
	defer s.labelling.giveBack()
	labeller := s.options.Teacher.Labeller()
	f := pipeline.Frame{Source: cmp.Or(r.URL.Query().Get("name"), "upload")}
	var result pipeline.Result
	f.Err = s.options.Decode(data, labeller.Model(), &f)
	if f.Err == nil {
		f.Err = labeller.Process(&result, &f)
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(idleTimeout)) // every real connection can
	if f.Err != nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	write(w, "application/json", record.NewJSONL(blocks).Append(nil, &f, &result))
	return nil
}

// streamRecords sends every record from now on, a line each.
func (s *Server) streamRecords(w http.ResponseWriter, r *http.Request) error {
	blocks, err := wantsBlocks(r)
	if err != nil {
		return err
	}
	reader := s.records.join(blocks)
	defer s.records.leave(reader)
	w.Header().Set("Content-Type", jsonLines)
	control := http.NewResponseController(w)
	for control.Flush() == nil {
		select {
		case <-r.Context().Done():
			return nil
		case line, ok := <-reader.lines:
			_ = control.SetWriteDeadline(time.Now().Add(ioTimeout)) // every real connection can
			if !ok {
				return writeJSON(w, map[string]string{"error": fmt.Sprintf("the reader fell %d records behind", maxBehind)})
			}
			write(w, jsonLines, line)
		}
	}
	return nil
}

// A broadcast hands records to readers, and cuts off those that fall behind.
type broadcast struct {
	mu      sync.Mutex
	readers map[*reader]bool
}

// A reader is one client of /api/records.
type reader struct {
	lines   chan []byte
	encoder *record.JSONL
}

func (b *broadcast) join(blocks bool) *reader {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := &reader{lines: make(chan []byte, maxBehind), encoder: record.NewJSONL(blocks)}
	b.readers[r] = true
	return r
}

func (b *broadcast) leave(r *reader) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.readers, r)
}

func (b *broadcast) send(f *pipeline.Frame, result *pipeline.Result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for r := range b.readers {
		select {
		case r.lines <- r.encoder.Append(nil, f, result):
		default:
			close(r.lines)
			delete(b.readers, r)
		}
	}
}
