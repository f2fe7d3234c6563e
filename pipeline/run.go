package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"streamcode/plugins"
)

// A Processor makes a result of a frame's pixels. A [Labeller] is one.
type Processor interface {
	// Process overwrites r, and may reuse its memory. It is called from several
	// goroutines at once. An error fails that frame, and not the run.
	Process(r *Result, f *Frame) error
}

// A job carries one frame from the source through a worker to the sinks.
type job struct {
	frame  Frame
	result Result
	done   chan struct{}
}

// Run processes src's frames on all cores and writes them to the sinks in order.
// It holds a few more frames than there are cores, however long src is.
// When ctx is done, it returns ctx's error once the sinks have finished a frame.
func Run(ctx context.Context, src Source, p Processor, sinks ...Sink) error {
	workers := runtime.GOMAXPROCS(0)
	jobs := workers + min(workers, 3) // enough to keep the source and the sinks busy too
	idle, waiting, ordered := make(chan *job, jobs), make(chan *job, jobs), make(chan *job, jobs)
	for range jobs {
		idle <- &job{done: make(chan struct{}, 1)}
	}

	// An error of the source lets the frames before it through, so only the
	// writer stops the others.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var group errgroup.Group
	group.Go(func() error {
		defer close(waiting)
		defer close(ordered)
		return read(ctx, src, idle, waiting, ordered)
	})
	for range workers {
		group.Go(func() error {
			for j := range waiting {
				j.work(ctx, p)
			}
			return nil
		})
	}
	err := write(ctx, sinks, ordered, idle)
	if err != nil {
		stop()
	}
	return cmp.Or(err, group.Wait())
}

func read(ctx context.Context, src Source, idle <-chan *job, waiting, ordered chan<- *job) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case j := <-idle:
			j.frame = Frame{Image: plugins.Image{Pix: j.frame.Image.Pix[:0]}}
			if err := src.Read(ctx, &j.frame); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			waiting <- j
			ordered <- j
		}
	}
}

func (j *job) work(ctx context.Context, p Processor) {
	f := &j.frame
	f.Err = cmp.Or(f.Err, ctx.Err())
	if f.Err == nil && f.Load != nil {
		f.Err = f.Load(f)
	}
	if f.Err == nil {
		f.Err = p.Process(&j.result, f)
	}
	j.done <- struct{}{}
}

func write(ctx context.Context, sinks []Sink, ordered <-chan *job, idle chan<- *job) error {
	for j := range ordered {
		<-j.done
		if err := ctx.Err(); err != nil {
			return err
		}
		result := &j.result
		if j.frame.Err != nil {
			result = nil
		}
		for _, sink := range sinks {
			if err := sink.Write(&j.frame, result); err != nil {
				return err
			}
		}
		idle <- j
	}
	return nil
}

// SinkFunc makes a Sink of a function.
type SinkFunc func(*Frame, *Result) error

// Write calls s.
func (s SinkFunc) Write(f *Frame, r *Result) error { return s(f, r) }
