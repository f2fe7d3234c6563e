package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A Processor makes a result of a frame's pixels. A [Labeller] is one.
type Processor interface {
	// Process overwrites r, and may reuse its memory. It is called from several
	// goroutines at once. An error fails that frame, and not the run.
	Process(r *Result, f *Frame) error
}

// A job carries one frame from the source through a worker to the sinks.
type job struct {
	frame        Frame
	result       Result
	done         chan struct{}
	turn, pixels int // its place in the order, and what it has reserved
}

// Run processes src's frames on all cores and writes them to the sinks in order.
// It holds a few more frames than there are cores, however long src is.
// When ctx is done, it returns ctx's error once the sinks have finished a frame.
func Run(ctx context.Context, src Source, p Processor, sinks ...Sink) error {
	workers := runtime.GOMAXPROCS(0)
	return run(ctx, src, p, sinks, workers, min((workers+1)/2, 3)) // enough to keep the source and the sinks busy too
}

// RunLive is like Run, but reads a frame only when a worker is free to start on
// it, so that no frame grows old in a queue.
func RunLive(ctx context.Context, src Source, p Processor, sinks ...Sink) error {
	return run(ctx, src, p, sinks, runtime.GOMAXPROCS(0), 0)
}

func run(ctx context.Context, src Source, p Processor, sinks []Sink, workers, ahead int) error {
	jobs := workers + ahead
	idle, waiting, ordered := make(chan *job, jobs), make(chan *job, jobs), make(chan *job, jobs)
	for range jobs {
		idle <- &job{done: make(chan struct{}, 1)}
	}

	// An error of the source lets the frames before it through, so only the
	// writer stops the others.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	memory := newBudget()
	var group errgroup.Group
	group.Go(func() error {
		defer close(waiting)
		defer close(ordered)
		return read(ctx, src, idle, waiting, ordered)
	})
	for range workers {
		group.Go(func() error {
			for j := range waiting {
				j.work(ctx, p, memory)
			}
			return nil
		})
	}
	err := write(ctx, sinks, ordered, idle, memory)
	if err != nil {
		stop()
	}
	memory.close()
	return cmp.Or(err, group.Wait())
}

func read(ctx context.Context, src Source, idle <-chan *job, waiting, ordered chan<- *job) error {
	for turn := 0; ; turn++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case j := <-idle:
			j.frame.Recycle()
			j.turn, j.pixels = turn, 0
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

func (j *job) work(ctx context.Context, p Processor, memory *budget) {
	f := &j.frame
	f.Err = cmp.Or(f.Err, ctx.Err())
	if f.Err == nil && f.Load != nil {
		f.reserve = func(pixels int) {
			memory.reserve(j.turn, pixels)
			j.pixels += pixels
		}
		f.Err = f.Load(f)
		f.reserve = nil
	}
	if f.Err == nil {
		f.Err = p.Process(&j.result, f)
	}
	j.done <- struct{}{}
}

func write(ctx context.Context, sinks []Sink, ordered <-chan *job, idle chan<- *job, memory *budget) error {
	for j := range ordered {
		<-j.done
		if err := ctx.Err(); err != nil {
			return err
		}
		result := &j.result
		if j.frame.Err != nil {
			result = nil
		}
		if err := writeAll(sinks, &j.frame, result); err != nil {
			return err
		}
		if j.pixels > budgetPixels/cap(idle) { // too much for every job to keep
			j.frame, j.result = Frame{}, Result{}
		}
		memory.written(j.pixels)
		idle <- j
	}
	return nil
}
