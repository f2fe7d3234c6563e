package live

import (
	"slices"
	"time"

	"streamcode/pipeline"
)

// A burst is spread out at burstPace times the camera's mean interval, so a
// reader that is this much faster than the camera loses none of it.
const (
	burstPace = 0.8
	maxBurst  = 5                      // frames
	maxLead   = 200 * time.Millisecond // of a frame's due time over its coming
	meanSpan  = 32                     // intervals
)

// A queue holds the frames that no newer one has replaced. From a steady camera
// that is one. But after a key frame, which is slow to carry and to decode,
// several come at once, and each then replaces the one before only when it is due.
type queue struct {
	waiting []queued
	spare   [][]uint8 // memory for pixels
	dropped int       // the frames that were replaced

	pushed    int
	came, due time.Time     // of the last frame
	interval  time.Duration // the recent mean
}

type queued struct {
	pipeline.Frame
	due time.Time
}

// push takes f's pixels, and gives it memory for the next.
func (q *queue) push(f *pipeline.Frame, now time.Time) {
	var lead time.Duration
	if q.pushed > 0 {
		q.interval += (min(now.Sub(q.came), maxLead) - q.interval) / time.Duration(min(q.pushed, meanSpan))
		lead = q.due.Sub(now) + time.Duration(burstPace*float64(q.interval))
	}
	q.pushed++
	q.came, q.due = now, now.Add(min(max(lead, 0), maxLead))
	q.waiting = append(q.waiting, queued{*f, q.due})
	q.prune(now)

	f.Image.Pix = nil
	if last := len(q.spare) - 1; last >= 0 {
		f.Image.Pix = q.spare[last]
		q.spare = slices.Delete(q.spare, last, last+1)
	}
}

// prune drops the frames that have been replaced by now.
func (q *queue) prune(now time.Time) {
	for len(q.waiting) > maxBurst || len(q.waiting) > 1 && !q.waiting[1].due.After(now) {
		q.dropped++
		q.shift(q.waiting[0].Image.Pix)
	}
}

// pop moves the first frame to f, and keeps f's memory.
func (q *queue) pop(f *pipeline.Frame) {
	spare := f.Image.Pix
	*f = q.waiting[0].Frame
	f.Dropped += q.dropped
	q.shift(spare)
}

func (q *queue) shift(spare []uint8) {
	q.waiting = slices.Delete(q.waiting, 0, 1)
	q.spare = append(q.spare, spare)
}
