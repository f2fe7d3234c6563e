// Package keep saves the pictures and the record of each defect, within a size limit.
//
// A defect is a folder that is named by its ID. It is written, and deleted,
// under a hidden name, so whatever is visible after a kill is whole. A folder
// that holds anything but what its record lists is never deleted.
package keep

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"streamcode/cmd/streamcode/internal/overlay"
	"streamcode/internal/output"
	"streamcode/plugins"
)

// ErrNoDefect is the error for an ID that is not in the store.
var ErrNoDefect = errors.New("there is no such defect; it may have made room for newer ones")

// warnEvery is the least time between two warnings of defects that were not kept.
const warnEvery = 10 * time.Minute

// Options configure a Store.
type Options struct {
	Folder string
	Limit  int64 // in bytes

	// Encode returns a picture file of the format that an extension names.
	Encode func(img *plugins.Image, extension string) ([]byte, error)
	Warn   func(about string)
}

// Counts sum up a Store.
type Counts struct {
	Kept      int    `json:"kept"`
	Fine      int    `json:"fine"`      // of those, by review
	Confirmed int    `json:"confirmed"` // likewise
	Unsaved   int    `json:"unsaved"`   // the defects of this run that could not be kept
	Bytes     int64  `json:"bytes"`
	Limit     int64  `json:"limit"`
	Newest    string `json:"newest,omitempty"` // an ID
	Error     string `json:"error,omitempty"`  // why the last defect was not kept
}

// A Store is a folder of defects. It is safe for concurrent use.
type Store struct {
	options Options
	guard   output.Guard
	queue   *queue
	painter overlay.Painter // the queue's; it holds one canvas

	writing sync.Mutex // held while the folder changes

	mu      sync.Mutex // never held while waiting for the disk
	entries []entry    // oldest first
	bytes   int64
	unsaved int
	failure string
	warned  time.Time
}

// An entry is all that stays in memory of a defect.
type entry struct {
	id     string
	bytes  int64
	review Review
}

// Open finds the defects in a folder, which is made when the first is saved. The caller closes the store.
func Open(o Options) (*Store, error) {
	found, err := os.ReadDir(o.Folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s := &Store{options: o}
	for _, file := range found {
		name := file.Name()
		if id, hidden := strings.CutPrefix(name, hiddenPrefix); hidden && isID(id) && file.IsDir() {
			_ = os.RemoveAll(s.folder(name)) // a killed run left it; the next run tries again
		} else if d, err := s.read(name); err == nil && file.IsDir() {
			s.insert(entry{name, d.bytes(), d.Review})
		}
	}
	s.queue = startQueue()
	return s, nil
}

// Close waits until the defects that were added have been saved.
func (s *Store) Close() {
	s.queue.close()
	if n := s.Counts().Unsaved; n > 0 {
		s.options.Warn(fmt.Sprintf("defects that could not be kept: %d", n))
	}
}

// Counts returns the store's totals.
func (s *Store) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := Counts{Kept: len(s.entries), Unsaved: s.unsaved, Bytes: s.bytes, Limit: s.options.Limit, Error: s.failure}
	for _, e := range s.entries {
		c.Newest = e.id
		switch e.review {
		case Fine:
			c.Fine++
		case Confirmed:
			c.Confirmed++
		}
	}
	return c
}

// List returns up to n defects that are older than an ID, newest first. An empty ID lists the newest.
func (s *Store) List(before string, n int) []Defect {
	s.mu.Lock()
	end := len(s.entries)
	if before != "" {
		end, _ = s.search(before)
	}
	entries := slices.Clone(s.entries[max(end-max(n, 0), 0):end])
	s.mu.Unlock()

	defects := []Defect{}
	for _, e := range slices.Backward(entries) {
		if d, err := s.read(e.id); err == nil {
			defects = append(defects, d)
		} else if _, err := os.Stat(s.folder(e.id)); errors.Is(err, fs.ErrNotExist) {
			s.forget(e.id) // someone has deleted it
		}
	}
	return defects
}

// Get returns a defect, or ErrNoDefect.
func (s *Store) Get(id string) (Defect, error) { return s.read(id) }

// Path returns the place of a file, such as Marked, of a defect that Get or List gave.
func (s *Store) Path(id, file string) string { return filepath.Join(s.folder(id), file) }

// SetReview records what a person says of a defect. An empty review takes that back.
func (s *Store) SetReview(id string, review Review) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	d, err := s.read(id)
	if err != nil {
		return err
	}
	d.Review = review
	return s.rewrite(&d)
}

// rewrite replaces the record of a kept defect. The caller holds s.writing.
func (s *Store) rewrite(d *Defect) error {
	data, err := d.encode()
	if err != nil {
		return err
	}
	if err := s.guard.WriteFile(output.Edited, s.Path(d.ID, recordName), data); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := s.search(d.ID); found {
		s.bytes += d.bytes() - s.entries[i].bytes
		s.entries[i] = entry{d.ID, d.bytes(), d.Review}
	}
	return nil
}

func (s *Store) folder(name string) string { return filepath.Join(s.options.Folder, name) }

// search finds an ID among the entries. The caller holds s.mu.
func (s *Store) search(id string) (int, bool) {
	return slices.BinarySearchFunc(s.entries, id, func(e entry, id string) int { return cmp.Compare(e.id, id) })
}

func (s *Store) insert(e entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, _ := s.search(e.id)
	s.entries = slices.Insert(s.entries, i, e)
	s.bytes += e.bytes
}

func (s *Store) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := s.search(id); found {
		s.bytes -= s.entries[i].bytes
		s.entries = slices.Delete(s.entries, i, i+1)
	}
}

// note records how a save ended. Failures are warned of now and then.
func (s *Store) note(err error) {
	s.mu.Lock()
	s.failure = ""
	if err != nil {
		s.failure = err.Error()
		s.unsaved++
	}
	warn := err != nil && time.Since(s.warned) > warnEvery
	if warn {
		s.warned = time.Now()
	}
	s.mu.Unlock()
	if warn {
		s.options.Warn("cannot keep defects, but inspection goes on: " + err.Error())
	}
}
