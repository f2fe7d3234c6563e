package serve

import (
	"errors"
	"sync"

	"streamcode/pipeline"
)

// maxPictures bounds the names that an album keeps, as a watched folder never ends.
const maxPictures = 100_000

// An album numbers the files that the sources have given, so that the page can have any of them read again.
type album struct {
	mu     sync.Mutex
	first  int // the number of the oldest one that is kept
	latest []albumEntry
}

type albumEntry struct {
	path string
	err  error // why it could not be labelled
}

// add returns the number of a new file.
func (a *album) add(f *pipeline.Frame) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.latest) == maxPictures {
		a.first, a.latest = a.first+1, a.latest[1:]
	}
	a.latest = append(a.latest, albumEntry{f.Source, f.Err})
	return a.first + len(a.latest) - 1
}

func (a *album) len() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.first + len(a.latest)
}

func (a *album) entry(number int) albumEntry {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := number - a.first; i >= 0 && i < len(a.latest) {
		return a.latest[i]
	}
	return albumEntry{err: errors.New("there is no such picture, or it was too long ago")}
}
