package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// DefaultStall is the silence that is an outage, unless Options say otherwise.
const DefaultStall = 4 * time.Second

// The pause before reconnecting doubles from minPause to maxPause. It starts
// again after a connection that gave steadyFrames.
const (
	minPause     = 100 * time.Millisecond
	maxPause     = 5 * time.Second
	steadyFrames = 10
)

// startTime is how long a camera is given to send its first frame, even though the wait is an outage.
const startTime = 20 * time.Second

var errEnded = errors.New("the stream ended")

// supervise plays a camera again and again until ctx is done.
func supervise(ctx context.Context, c Camera, out *Output, stall time.Duration) {
	for pause := minPause; ; pause = min(2*pause, maxPause) {
		before := out.frames()
		err := watch(ctx, c, out, stall)
		if errors.Is(err, io.EOF) {
			err = nil
		}
		switch {
		case ctx.Err() != nil:
			return
		case c.Once:
			out.end(err)
			return
		case err == nil:
			err = errEnded
		}
		out.outage(err, false)
		if out.frames()-before >= steadyFrames {
			pause = minPause
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

// watch plays a camera once. It reports a stall even if Play is stuck, and
// hangs up on a silent connection.
func watch(ctx context.Context, c Camera, out *Output, stall time.Duration) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	out.connecting()
	before := out.frames()
	done := make(chan error)
	go func() { done <- c.Play(ctx, out) }()

	stalled := fmt.Errorf("no frame for %g s", stall.Seconds())
	ticker := time.NewTicker(max(stall/20, time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		case <-ticker.C:
			frames, data := out.silence()
			cause := cmp.Or(out.explanation(), stalled)
			if frames > stall {
				out.outage(cause, errors.Is(cause, stalled))
			}
			patience := stall
			if out.frames() == before {
				patience = max(stall, startTime)
			}
			if data > patience && !c.Once {
				hangUp(cause)
			}
		}
	}
}
