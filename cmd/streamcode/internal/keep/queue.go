package keep

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// The defects that wait for the disk are bounded in bytes and in number. Two
// always fit, however large.
const (
	queueBytes  = 32 << 20
	queueLength = 256
)

// stuckAfter is the time over one defect after which the disk counts as stuck.
const stuckAfter = 2 * time.Second

// A queue runs the jobs that save pictures in order, on a goroutine of its own.
type queue struct {
	room    *semaphore.Weighted
	waiting chan func()
	worker  sync.WaitGroup
	began   atomic.Pointer[time.Time] // of the job under way; nil between jobs
}

func startQueue() *queue {
	q := &queue{room: semaphore.NewWeighted(queueBytes), waiting: make(chan func(), queueLength)}
	q.worker.Go(func() {
		for job := range q.waiting {
			q.began.Store(new(time.Now()))
			job()
			q.began.Store(nil)
		}
	})
	return q
}

// reserve waits for room for about so many bytes, and reports whether it got
// it. A caller that did must add a job. For a live source it gives up on a disk that is stuck.
func (q *queue) reserve(size int, live bool) bool {
	for !q.tryReserve(size) {
		if live && q.stuck() {
			return false
		}
		if q.await(share(size)) {
			break
		}
	}
	return true
}

// tryReserve is like reserve, but never waits.
func (q *queue) tryReserve(size int) bool { return q.room.TryAcquire(share(size)) }

// add queues a job for which so many bytes have been reserved.
func (q *queue) add(size int, job func()) {
	q.waiting <- func() {
		defer q.room.Release(share(size))
		job()
	}
}

func share(size int) int64 { return int64(min(max(size, queueBytes/queueLength), queueBytes/2)) }

// await waits a moment for some room, and reports whether it got it.
func (q *queue) await(bytes int64) bool {
	ctx, stop := context.WithTimeout(context.Background(), stuckAfter/10)
	defer stop()
	return q.room.Acquire(ctx, bytes) == nil
}

func (q *queue) stuck() bool {
	began := q.began.Load()
	return began != nil && time.Since(*began) >= stuckAfter
}

func (q *queue) close() {
	close(q.waiting)
	q.worker.Wait()
}
