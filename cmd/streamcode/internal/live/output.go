package live

import (
	"cmp"
	"context"
	"sync"
	"time"

	"streamcode/pipeline"
)

// An Output holds a camera's newest frame until it is taken or replaced.
// It is safe for concurrent use.
type Output struct {
	name        string
	stride      int
	news, taken chan struct{}
	freeze      freezeCheck

	mu     sync.Mutex
	queue  queue
	notice *pipeline.Frame // an event or failure that has not been taken
	cause  string          // of the present outage
	ended  bool

	fault, awaited error // why no frame has come since the last

	count, skipped int       // all frames, and those of them that were never sent
	first, latest  time.Time // when frames were captured
	sent, heard    time.Time // the last frame, and the last sign of life
}

// Send offers f as the newest frame, and recycles f for the next one.
// It never waits. A frame with no capture time was captured now.
func (o *Output) Send(f *pipeline.Frame) {
	defer f.Recycle()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sent, o.cause = time.Now(), ""
	o.fault, o.awaited = nil, nil
	if !f.Live() {
		f.Captured = o.sent
	}
	if o.first.IsZero() {
		o.first = f.Captured
	}
	if !f.Captured.After(o.latest) { // frames may be shown in another order than they came
		f.Captured = o.latest.Add(time.Microsecond)
	}
	o.latest = f.Captured
	f.Source, f.Index, f.Time = o.name, o.count, f.Captured.Sub(o.first)
	o.count++
	if f.Index%o.stride != 0 {
		return
	}
	f.Dropped = o.skipped
	o.queue.push(f, o.sent)
	signal(o.news)
}

// Drop counts frames that the camera lost, or gave up before decoding them.
func (o *Output) Drop(frames int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for range frames {
		if o.count%o.stride == 0 {
			o.skipped++
		}
		o.count++
	}
}

// Explain gives a fault that keeps frames from coming. If it lasts, the first
// such fault since the last frame is the cause of the outage.
func (o *Output) Explain(fault error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fault = cmp.Or(o.fault, fault)
}

// Await is like Explain for what is no fault, and counts only if there is none.
func (o *Output) Await(what error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.awaited = what
}

// explanation returns why no frames come, or nil if the camera has not said.
func (o *Output) explanation() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return cmp.Or(o.fault, o.awaited)
}

// connecting starts a new connection's record.
func (o *Output) connecting() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.heard, o.fault, o.awaited = time.Now(), nil, nil
}

// Alive says that data is arriving, so the connection is worth keeping even if
// no frame has come of it yet.
func (o *Output) Alive() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.heard = time.Now()
}

// Wait returns when the last frame has been taken, or ctx is done.
func (o *Output) Wait(ctx context.Context) {
	for ctx.Err() == nil {
		o.mu.Lock()
		waiting := len(o.queue.waiting) > 0
		o.mu.Unlock()
		if !waiting {
			return
		}
		select {
		case <-o.taken:
		case <-ctx.Done():
		}
	}
}

// frames returns how many frames have come.
func (o *Output) frames() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.count
}

// silence returns the time since the last frame, and since the last sign of life.
func (o *Output) silence() (frames, data time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return time.Since(o.sent), min(time.Since(o.sent), time.Since(o.heard))
}

// outage reports an outage, unless it goes on for the cause last reported.
// If onlyNew is set, any cause last reported stands.
func (o *Output) outage(cause error, onlyNew bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cause == cause.Error() || onlyNew && o.cause != "" {
		return
	}
	o.cause = cause.Error()
	o.notify(pipeline.Outage, cause)
}

// frozen reports that the camera has begun to repeat one picture.
func (o *Output) frozen() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.notice == nil {
		o.notify(pipeline.Frozen, ErrFrozen)
	}
}

// end says that no more frames will come. err is the failure, if there was one.
func (o *Output) end(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	if err != nil {
		o.notify("", err)
	}
	signal(o.news)
}

func (o *Output) notify(event string, err error) {
	o.notice = &pipeline.Frame{Source: o.name, Index: o.count, Captured: time.Now(), Dropped: o.skipped, Event: event, Err: err}
	signal(o.news)
}

// take moves the earlier of the next frame and the notice into f.
func (o *Output) take(f *pipeline.Frame) (taken, more bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue.prune(time.Now())
	switch waiting := o.queue.waiting; {
	case len(waiting) > 0 && (o.notice == nil || waiting[0].Index < o.notice.Index):
		o.queue.pop(f)
		signal(o.taken)
	case o.notice != nil:
		o.notice.Image.Pix = f.Image.Pix
		o.notice.Dropped += o.queue.dropped
		*f, o.notice = *o.notice, nil
	default:
		return false, !o.ended
	}
	return true, true
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
