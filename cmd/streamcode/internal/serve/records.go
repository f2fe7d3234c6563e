package serve

import (
	"fmt"
	"net/http"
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

// streamRecords sends every record from now on, a line each.
func (s *Server) streamRecords(w http.ResponseWriter, r *http.Request) error {
	blocks, err := asksFor(r, "blocks")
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
