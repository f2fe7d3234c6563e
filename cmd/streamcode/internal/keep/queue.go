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

// A queue saves snapshots in order, on a goroutine of its own.
type queue struct {
	room    *semaphore.Weighted
	waiting chan func()
	save    func(*snapshot)
	worker  sync.WaitGroup
	began   atomic.Pointer[time.Time] // of the save under way; nil between saves
}

func startQueue(save func(*snapshot)) *queue {
	q := &queue{room: semaphore.NewWeighted(queueBytes), waiting: make(chan func(), queueLength), save: save}
	q.worker.Go(func() {
		for job := range q.waiting {
			q.began.Store(new(time.Now()))
			job()
			q.began.Store(nil)
		}
	})
	return q
}

// add waits for room, and queues the snapshot that take makes, of about a size.
// For a live source it gives up on a disk that is stuck, and returns false.
func (q *queue) add(size int, live bool, take func() *snapshot) bool {
	share := int64(min(max(size, queueBytes/queueLength), queueBytes/2))
	for !q.room.TryAcquire(share) {
		if live && q.stuck() {
			return false
		}
		if q.await(share) {
			break
		}
	}
	shot := take()
	q.waiting <- func() {
		defer q.room.Release(share)
		q.save(shot)
	}
	return true
}

// await waits a moment for a share of the room, and reports whether it got it.
func (q *queue) await(share int64) bool {
	ctx, stop := context.WithTimeout(context.Background(), stuckAfter/10)
	defer stop()
	return q.room.Acquire(ctx, share) == nil
}

func (q *queue) stuck() bool {
	began := q.began.Load()
	return began != nil && time.Since(*began) >= stuckAfter
}

func (q *queue) close() {
	close(q.waiting)
	q.worker.Wait()
}
