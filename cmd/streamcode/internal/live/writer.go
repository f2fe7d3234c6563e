package live

import (
	"context"
	"io"
	"time"
)

// grace is how long a reader may take over the last record.
const grace = 500 * time.Millisecond

// Interruptible returns a writer to w that stops waiting for a blocked reader
// soon after ctx is done. It must not be used after an error.
func Interruptible(ctx context.Context, w io.Writer) io.Writer {
	return &interruptible{ctx: ctx, w: w, done: make(chan error, 1)}
}

type interruptible struct {
	ctx    context.Context
	w      io.Writer
	buffer []byte // which an abandoned write keeps
	done   chan error
}

func (w *interruptible) Write(p []byte) (n int, err error) {
	w.buffer = append(w.buffer[:0], p...)
	go func() {
		_, err := w.w.Write(w.buffer)
		w.done <- err
	}()
	select {
	case err = <-w.done:
	case <-w.ctx.Done():
		select {
		case err = <-w.done:
		case <-time.After(grace):
			err = w.ctx.Err()
		}
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}
