// Package live turns cameras into a source that is never behind and never stuck.
//
// A [Camera] only plays until it fails. A [Feed] keeps the newest frame of each,
// hands those out in turn, reports outages and dark or frozen pictures, and reconnects.
// The cameras themselves are in package stream.
package live

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"streamcode/pipeline"
)

// A Camera makes frames at its own pace.
type Camera struct {
	Name string // unique, and without secrets

	// Play connects, and sends frames to out until it fails or ctx is done.
	Play func(ctx context.Context, out *Output) error

	// Once says that the camera cannot be reconnected. It ends when Play
	// returns, and an error other than io.EOF is then a failure.
	Once bool
}

// Options adjust a Feed.
type Options struct {
	Stride int               // only every Stride-th frame is wanted; 0 means 1
	Stall  time.Duration     // the silence that is an outage; 0 means DefaultStall
	Dark   int               // the grey level below which a frame is dark; 0 labels every frame
	Ended  func(name string) // if set, hears of each camera that has ended for good
}

// A Feed is a pipeline.Source of the newest frames of its cameras, for
// [pipeline.RunLive]. However slowly it is read, it holds one frame a camera,
// and a few more only while they come in a burst.
type Feed struct {
	options Options
	stop    context.CancelFunc
	running sync.WaitGroup
	news    chan struct{} // signalled when an output changes
	outputs []*Output
	turn    int // the output to try first
}

// Open starts the cameras. The caller closes the feed.
func Open(cameras []Camera, o Options) *Feed {
	o.Stride, o.Stall = cmp.Or(o.Stride, 1), cmp.Or(o.Stall, DefaultStall)
	ctx, stop := context.WithCancel(context.Background())
	feed := &Feed{options: o, stop: stop, news: make(chan struct{}, 1)}
	for _, c := range cameras {
		out := &Output{name: c.Name, stride: o.Stride, news: feed.news, taken: make(chan struct{}, 1), sent: time.Now()}
		feed.outputs = append(feed.outputs, out)
		feed.running.Go(func() {
			supervise(ctx, c, out, o.Stall)
			if o.Ended != nil && ctx.Err() == nil {
				o.Ended(c.Name)
			}
		})
	}
	return feed
}

// Read waits for the next camera in turn that has something new.
// It returns io.EOF when every camera has ended.
func (feed *Feed) Read(ctx context.Context, f *pipeline.Frame) error {
	for {
		ended := 0
		for range feed.outputs {
			out := feed.outputs[feed.turn]
			feed.turn = (feed.turn + 1) % len(feed.outputs)
			switch taken, more := out.take(f); {
			case taken:
				f.Then(func(f *pipeline.Frame) error { return feed.inspect(f, out) })
				return nil
			case !more:
				ended++
			}
		}
		if ended == len(feed.outputs) {
			return io.EOF
		}
		select {
		case <-feed.news:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// inspect looks for a dark or frozen camera, once a worker has decoded its frame.
func (feed *Feed) inspect(f *pipeline.Frame, out *Output) error {
	if level := feed.options.Dark; level > 0 {
		if err := checkLens(f, level); err != nil {
			return err
		}
	}
	frozen, news := out.freeze.add(f.Image.Pix, f.Captured)
	f.Repeated = frozen
	if news {
		out.frozen()
	}
	return nil
}

// Close stops the cameras. It waits only briefly for one that is stuck in a
// call that cannot be interrupted.
func (feed *Feed) Close() {
	feed.stop()
	stopped := make(chan struct{})
	go func() {
		feed.running.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(300 * time.Millisecond):
	}
}
