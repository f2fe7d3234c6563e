package keep

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// The defects that wait for the disk are bounded in bytes and in number. Two
// always fit, however large.
const (
	queueBytes  = 32 << 20
	queueLength = 256
)

// A queue saves snapshots in order, on a goroutine of its own.
type queue struct {
	room    *semaphore.Weighted
	waiting chan func()
	save    func(*snapshot)
	worker  sync.WaitGroup
}

func startQueue(save func(*snapshot)) *queue {
	q := &queue{room: semaphore.NewWeighted(queueBytes), waiting: make(chan func(), queueLength), save: save}
	q.worker.Go(func() {
		for job := range q.waiting {
			job()
		}
	})
	return q
}

// add queues the snapshot that take makes, of about a size. If there is no
// room, it either waits or returns false.
func (q *queue) add(size int, wait bool, take func() *snapshot) bool {
	share := int64(min(max(size, queueBytes/queueLength), queueBytes/2))
	if wait {
		_ = q.room.Acquire(context.Background(), share) // which only a context can fail
	} else if !q.room.TryAcquire(share) {
		return false
	}
	shot := take()
	q.waiting <- func() {
		defer q.room.Release(share)
		q.save(shot)
	}
	return true
}

func (q *queue) close() {
	close(q.waiting)
	q.worker.Wait()
}
