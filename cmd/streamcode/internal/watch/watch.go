// Package watch reads the files that arrive in folders, each once it is whole.
//
// The kernel says when a writer closes a file or moves it in. What it does not
// announce, as on a network drive, is found by a walk, and is taken when it has
// not changed for a while. Either way a file that cannot be decoded yet is given
// more time. A ledger in each folder remembers what has been labelled.
package watch

import (
	"context"
	"errors"
	"io"
	"sync"

	"streamcode/pipeline"
)

// A Reader is a source of the frames of one file.
type Reader interface {
	pipeline.Source
	io.Closer
}

// Options configure a Source.
type Options struct {
	Open func(path string) Reader
	Warn func(source, about string)
}

// A Source is a pipeline.Source that never ends. It is also the last
// pipeline.Sink of its run, so that a file counts as done only when its records are out.
type Source struct {
	open    func(path string) Reader
	arrived *arrivals

	current *arrival
	reader  Reader

	mu            sync.Mutex
	read, written int       // frames
	unrecorded    []pending // oldest first
}

// A pending file has been read, and is done when so many frames have been written.
type pending struct {
	*arrival
	frames int
}

// Open starts to watch folders. The caller closes the source.
func Open(folders []string, o Options) (*Source, error) {
	arrived, err := watchFolders(folders, o)
	if err != nil {
		return nil, err
	}
	return &Source{open: o.Open, arrived: arrived}, nil
}

// Read waits for the next frame of a new file.
func (s *Source) Read(ctx context.Context, f *pipeline.Frame) error {
	for {
		var err error
		if s.reader == nil {
			err = s.readFirst(ctx, f)
		} else {
			err = s.reader.Read(ctx, f)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		gotFrame := err == nil
		s.count(gotFrame, !gotFrame || f.Still)
		if gotFrame {
			return nil
		}
		f.Recycle()
	}
}

// readFirst waits for a file whose first frame can be decoded, or that has had its time.
func (s *Source) readFirst(ctx context.Context, f *pipeline.Frame) (err error) {
	for {
		if s.current, err = s.arrived.next(ctx); err != nil {
			return err
		}
		s.reader = s.open(s.current.path)
		if err := s.reader.Read(ctx, f); err != nil {
			return err
		}
		if f.Err == nil && f.Load != nil {
			f.Err, f.Load = f.Load(f), nil
		}
		if !s.arrived.putBack(s.current, f.Err != nil) {
			return nil
		}
		s.closeFile()
		f.Recycle()
	}
}

// count notes that a frame has been read, that its file has ended, or both.
func (s *Source) count(frame, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if frame {
		s.read++
	}
	if ended {
		s.closeFile()
		s.unrecorded = append(s.unrecorded, pending{s.current, s.read})
		s.recordWritten()
	}
}

// Write implements pipeline.Sink.
func (s *Source) Write(*pipeline.Frame, *pipeline.Result) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written++
	s.recordWritten()
	return nil
}

func (s *Source) recordWritten() {
	for len(s.unrecorded) > 0 && s.unrecorded[0].frames <= s.written {
		s.unrecorded[0].ledger.record(s.unrecorded[0].path, s.unrecorded[0].stamp)
		s.unrecorded = s.unrecorded[1:]
	}
}

func (s *Source) closeFile() {
	if s.reader != nil {
		s.reader.Close()
		s.reader = nil
	}
}

// Close stops watching. It must not be called during a Read.
func (s *Source) Close() {
	s.closeFile()
	s.arrived.close()
}
