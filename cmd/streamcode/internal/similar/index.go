package similar

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"streamcode/internal/output"
	"streamcode/internal/parallel"
)

const (
	flushEvery   = 2 * time.Second // the most work that a kill loses
	segmentLen   = 4096            // entries, at most
	spareFiles   = 32              // segments beyond those needed, before they are merged
	maxIdle      = 90 * 24 * time.Hour
	segmentGlob  = "*.segment"
	indexVersion = 1 // changes with the format, or with what a signature means
)

// An Index remembers the signatures of one folder's pictures.
//
// It is a folder of segments, each written whole and never changed. An entry
// stands for one state of one file, so it cannot go wrong, only out of use. Any
// set of segments is therefore a valid index, and searches need no locks.
type Index struct {
	folder string
	err    error // the first failure to write

	segments []string // the paths of those that were read or written
	stored   int      // entries in them
	damaged  bool
	pending  []entry
	flushed  time.Time
}

// OpenIndex returns the index of a folder of pictures, in the user's cache folder.
// Settings names all else on which a signature depends. An index that cannot be
// kept does not stop a search; see Err.
func OpenIndex(pictures, settings string) *Index {
	cache, err := os.UserCacheDir()
	if err != nil {
		return &Index{err: err}
	}
	root := filepath.Join(cache, "streamcode", "similar")
	name := sha256.Sum256(fmt.Appendf(nil, "%d %q %q", indexVersion, output.Resolve(pictures), settings))
	x := &Index{folder: filepath.Join(root, fmt.Sprintf("%x", name[:16])), flushed: time.Now()}
	_ = os.Chtimes(x.folder, x.flushed, x.flushed) // it may not exist yet
	removeIdle(root)
	return x
}

// removeIdle deletes the indexes that no search has used for a long time.
func removeIdle(root string) {
	indexes, _ := os.ReadDir(root)
	for _, index := range indexes {
		if info, err := index.Info(); err == nil && time.Since(info.ModTime()) > maxIdle {
			folder := filepath.Join(root, index.Name())
			remove(append(listSegments(folder), folder))
		}
	}
}

func listSegments(folder string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), segmentGlob) // the pattern is valid
	for i, name := range paths {
		paths[i] = filepath.Join(folder, name)
	}
	return paths
}

// remove ignores errors: another search may have been quicker, and what stays does no harm.
func remove(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path)
	}
}

// Err returns why the index could not be saved, if so.
func (x *Index) Err() error { return x.err }

// load returns the entries of all segments that are intact.
func (x *Index) load(ctx context.Context) map[key]Signature {
	x.segments = listSegments(x.folder)
	read := make([][]entry, len(x.segments))
	_ = parallel.For(ctx, len(read), func(i int) error { // the caller sees ctx
		data, _ := os.ReadFile(x.segments[i]) // one that cannot be read is as good as damaged
		read[i] = parseSegment(data)
		return nil
	})
	known := make(map[key]Signature)
	for _, entries := range read {
		x.stored += len(entries)
		x.damaged = x.damaged || entries == nil
		for _, e := range entries {
			known[e.key] = e.signature
		}
	}
	return known
}

// add stores an entry, soon.
func (x *Index) add(e entry) {
	x.pending = append(x.pending, e)
	if len(x.pending) == segmentLen || time.Since(x.flushed) > flushEvery {
		x.flush()
	}
}

func (x *Index) flush() {
	x.write(x.pending)
	x.pending, x.flushed = x.pending[:0], time.Now()
}

func (x *Index) write(entries []entry) {
	for some := range slices.Chunk(entries, segmentLen) {
		if x.err != nil {
			return
		}
		path := filepath.Join(x.folder, rand.Text()+filepath.Ext(segmentGlob))
		x.err = os.MkdirAll(x.folder, 0o700)
		if x.err == nil {
			x.err = new(output.Guard).WriteFile(output.Index, path, marshalSegment(some))
		}
		x.segments = append(x.segments, path)
		x.stored += len(some)
	}
}

// tidy rewrites the index with only the current entries, once that is worth the time.
func (x *Index) tidy(current []entry) {
	wasteful := x.stored > len(current)+len(current)/4
	scattered := len(x.segments) > len(current)/segmentLen+spareFiles
	if !wasteful && !scattered && !x.damaged {
		return
	}
	old := x.segments
	x.segments, x.stored, x.damaged = nil, 0, false
	x.write(current)
	if x.err == nil {
		remove(old)
	}
}
