package pipeline

import "sync"

// budgetPixels bounds the pixels of the pictures that a run holds, beside the
// one that is next to be written.
const budgetPixels = 64 << 20

// A budget makes large pictures wait for memory. The next one to be written
// never waits, since only writing frees any.
type budget struct {
	mu      sync.Mutex
	changed *sync.Cond
	held    int
	next    int // the turn that is next to be written
	closed  bool
}

func newBudget() *budget {
	b := new(budget)
	b.changed = sync.NewCond(&b.mu)
	return b
}

func (b *budget) reserve(turn, pixels int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.held+pixels > budgetPixels && turn != b.next && !b.closed {
		b.changed.Wait()
	}
	b.held += pixels
}

// written frees the pixels of the next turn.
func (b *budget) written(pixels int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.held, b.next = b.held-pixels, b.next+1
	b.changed.Broadcast()
}

// close lets everything through, as no more will be written.
func (b *budget) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.changed.Broadcast()
}
