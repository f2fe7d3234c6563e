package scratch

import (
	"slices"
	"sync"
	"time"
)

// maxIdle is about how long a Pool keeps a value that nobody asks for.
const maxIdle = 250 * time.Millisecond

// A Pool lends out large pieces of working memory. The zero value is ready for
// use, and it is safe for concurrent use.
//
// A sync.Pool would keep one for each processor, and drop it within two
// collections. As making a large one causes a collection, a camera's frames would
// keep making new ones. A Pool holds no more than were lately in use at one time.
type Pool[T any] struct {
	mu       sync.Mutex
	free     []*T
	unused   int // how many of the first in free have lain there since the last sweep
	sweeping bool
}

// Get returns the value that was put back last, or else a zero one.
func (p *Pool[T]) Get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.free) - 1
	if last < 0 {
		return new(T)
	}
	value := p.free[last]
	p.free = slices.Delete(p.free, last, last+1)
	p.unused = min(p.unused, last)
	return value
}

// Put gives a value back.
func (p *Pool[T]) Put(value *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, value)
	if !p.sweeping {
		p.sweeping = true
		time.AfterFunc(maxIdle, p.sweep)
	}
}

// sweep drops the values that have not been used since the sweep before.
func (p *Pool[T]) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = slices.Delete(p.free, 0, p.unused)
	p.unused = len(p.free)
	p.sweeping = len(p.free) > 0
	if p.sweeping {
		time.AfterFunc(maxIdle, p.sweep)
	}
}
