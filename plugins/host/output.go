package host

import (
	"bytes"
	"strings"
	"sync"

	"github.com/rs/zerolog"
)

// maxLine is the number of bytes at which a plugin's line is cut.
const maxLine = 1000

// output logs what a plugin prints, and remembers the line most likely to explain its death.
type output struct {
	log zerolog.Logger

	mu       sync.Mutex
	last     string
	panicked bool
}

// print takes a line of standard output.
func (o *output) print(line string) {
	if line != "" {
		o.log.Info().Str("text", line).Msg("the plugin printed")
	}
}

// printError takes a line of standard error. Go gives the cause of a crash
// before the stack trace, and Python after it.
func (o *output) printError(line string) {
	o.print(line)
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.panicked && line != "" {
		o.last = line
		o.panicked = strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
	}
}

// lastError returns a suffix for the message that the plugin ended.
func (o *output) lastError() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.last == "" {
		return ""
	}
	return ": " + o.last
}

// A lineWriter passes on what it is given, a line at a time.
type lineWriter struct {
	emit func(string)
	line []byte
}

func (w *lineWriter) Write(text []byte) (int, error) {
	for part := range bytes.Lines(text) {
		w.line = append(w.line, part[:min(len(part), maxLine-len(w.line))]...)
		if part[len(part)-1] == '\n' {
			w.flush()
		}
	}
	return len(text), nil
}

func (w *lineWriter) flush() {
	w.emit(strings.TrimSpace(string(w.line)))
	w.line = w.line[:0]
}
