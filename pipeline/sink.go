package pipeline

import "sync"

// A Sink receives every frame with its result, in order, one at a time.
type Sink interface {
	// Write must keep neither argument. If f.Err is set, r is nil.
	// An error ends the run.
	Write(f *Frame, r *Result) error
}

// Serial returns a sink that writes to sinks in turn, and that several runs may share.
func Serial(sinks ...Sink) Sink {
	var mu sync.Mutex
	return SinkFunc(func(f *Frame, r *Result) error {
		mu.Lock()
		defer mu.Unlock()
		return writeAll(sinks, f, r)
	})
}

func writeAll(sinks []Sink, f *Frame, r *Result) error {
	for _, sink := range sinks {
		if err := sink.Write(f, r); err != nil {
			return err
		}
	}
	return nil
}

// SinkFunc makes a Sink of a function.
type SinkFunc func(*Frame, *Result) error

// Write calls s.
func (s SinkFunc) Write(f *Frame, r *Result) error { return s(f, r) }

// PerSource holds a sink's state for each live source, and for the file that is
// being read. The zero value is ready for use.
type PerSource[T any] struct {
	live map[string]*T
	file T
}

// Of returns the state of f's source, which is zero at its first frame.
func (p *PerSource[T]) Of(f *Frame) *T {
	if !f.Live() {
		if f.Index == 0 {
			p.file = *new(T)
		}
		return &p.file
	}
	if p.live == nil {
		p.live = map[string]*T{}
	}
	if p.live[f.Source] == nil {
		p.live[f.Source] = new(T)
	}
	return p.live[f.Source]
}
