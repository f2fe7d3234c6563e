package watch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"streamcode/internal/scan"
)

// How long a file must have stayed as it is, before it is read.
const (
	afterClose  = 20 * time.Millisecond // a picture that its writer has closed, and may be about to rename
	unannounced = 2 * time.Second       // a video, or a file that only a walk has found
	unreadable  = 10 * time.Second      // one that could not be decoded, before that is an error
	leftOpen    = time.Minute           // one that its writer has not closed
)

// Walks are at least walkEvery apart, and take no more than one part in walkShare of the time.
const (
	walkEvery = time.Second
	walkShare = 50
)

// temporaryEndings are those of files that get their real name when they are whole.
var temporaryEndings = []string{".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", "~"}

// An arrival is a file that has not been labelled as it is now.
type arrival struct {
	path    string
	ledger  *ledger
	stamp   stamp
	changed time.Time     // when it was first seen so
	wait    time.Duration // from then
}

func (a *arrival) due() time.Time { return a.changed.Add(a.wait) }

// A notice is the kernel's word on a file.
type notice struct {
	path, from string // from is its last name, if it was renamed
	whole      bool   // or else someone has it open for writing
	folder     bool   // a new folder, or notices were lost: only a walk can tell more
}

// arrivals finds the files to read. One goroutine uses it.
type arrivals struct {
	options  Options
	ledgers  []*ledger
	notifier *notifier
	waiting  map[string]*arrival
	ready    []*arrival // those of waiting that were due, in order
	nextWalk time.Time
	faulty   map[string]bool // what the last walk could not read
}

func watchFolders(folders []string, o Options) (*arrivals, error) {
	a := &arrivals{options: o, notifier: newNotifier(), waiting: map[string]*arrival{}}
	for _, folder := range folders {
		l, err := openLedger(folder, o.Warn)
		if err != nil {
			a.close()
			return nil, err
		}
		a.ledgers = append(a.ledgers, l)
	}
	return a, nil
}

func (a *arrivals) close() {
	a.notifier.close()
	for _, l := range a.ledgers {
		l.close()
	}
}

// next waits for a picture or a video that looks whole.
func (a *arrivals) next(ctx context.Context) (*arrival, error) {
	for ctx.Err() == nil {
		for range len(a.notifier.notices) {
			a.hear(<-a.notifier.notices)
		}
		if !time.Now().Before(a.nextWalk) {
			a.walk()
		}
		if len(a.ready) > 0 {
			file := a.ready[0]
			a.ready = a.ready[1:]
			if a.take(file) {
				return file, nil
			}
			continue
		}
		wake := a.sortOut()
		if len(a.ready) > 0 {
			continue
		}
		select {
		case n := <-a.notifier.notices:
			a.hear(n)
		case <-time.After(time.Until(wake)):
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// sortOut makes the due files ready, oldest first, and returns when there will be more to do.
func (a *arrivals) sortOut() (wake time.Time) {
	now, wake := time.Now(), a.nextWalk
	for _, file := range a.waiting {
		if due := file.due(); !due.After(now) {
			a.ready = append(a.ready, file)
		} else if due.Before(wake) {
			wake = due
		}
	}
	slices.SortFunc(a.ready, func(x, y *arrival) int {
		return cmp.Or(cmp.Compare(x.stamp.modified, y.stamp.modified), cmp.Compare(x.path, y.path))
	})
	return wake
}

// take claims a ready file, if it still is as it was.
func (a *arrivals) take(file *arrival) bool {
	if a.waiting[file.path] != file || a.observe(file.ledger, file.path) != file || time.Now().Before(file.due()) {
		return false
	}
	format, _ := scan.Sniff(file.path) // a file that cannot be read goes by its extension
	if format.Kind == scan.Video && file.wait < unannounced {
		file.wait = unannounced // its first part can be decoded alone, and some writers close it after each
		return false
	}
	delete(a.waiting, file.path)
	file.ledger.claim(file.path, file.stamp)
	return format.Kind != scan.Other
}

// putBack makes a file that next gave wait again, if it has changed while it was
// decoded or may yet become readable. It reports whether it did.
func (a *arrivals) putBack(file *arrival, failed bool) bool {
	now, exists := stampOf(file.path)
	changed := exists && now != file.stamp
	hadItsTime := exists && time.Since(file.changed) >= unreadable
	if !changed && (!failed || hadItsTime) {
		return false
	}
	file.ledger.release(file.path)
	if !changed {
		file.wait = unreadable
	}
	a.waiting[file.path] = file
	return true
}

// observe looks at a file, and returns its arrival, or nil if it is gone or done.
func (a *arrivals) observe(l *ledger, path string) *arrival {
	now, exists := stampOf(path)
	if !exists || l.has(path, now) {
		delete(a.waiting, path)
		return nil
	}
	old := a.waiting[path]
	if old != nil && old.stamp == now {
		return old
	}
	file := &arrival{path: path, ledger: l, stamp: now, changed: time.Now(), wait: unannounced}
	if old != nil && old.wait == leftOpen {
		file.wait = leftOpen
	}
	a.waiting[path] = file
	return file
}

func (a *arrivals) hear(n notice) {
	if n.folder {
		a.nextWalk = time.Time{}
		return
	}
	l := a.ledgerOf(n.path)
	if l == nil {
		return
	}
	now, exists := stampOf(n.path)
	if old := a.ledgerOf(n.from); exists && old != nil && old.has(n.from, now) {
		l.record(n.path, now) // it has been labelled under its old name
	}
	if file := a.observe(l, n.path); file != nil {
		file.changed, file.wait = time.Now(), leftOpen
		if n.whole {
			file.wait = afterClose
		}
	}
}

// ledgerOf returns the ledger of the first folder that holds a path, or nil if the file is no input.
func (a *arrivals) ledgerOf(path string) *ledger {
	name := strings.ToLower(filepath.Base(path))
	temporary := slices.ContainsFunc(temporaryEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	if temporary || scan.Hidden(filepath.Base(path)) {
		return nil
	}
	for _, l := range a.ledgers {
		if strings.HasPrefix(path, l.prefix) {
			return l
		}
	}
	return nil
}

// walk looks at every file, and has the ledgers forget those that are gone.
func (a *arrivals) walk() {
	start, present, faulty := time.Now(), map[string]bool{}, map[string]bool{}
	for _, l := range a.ledgers {
		a.notifier.watchTree(l.prefix)
		for path, err := range scan.Walk(l.prefix) {
			if err != nil {
				faulty[path] = true
				if !a.faulty[path] {
					a.options.Warn(path, "cannot be watched, and will be tried again: "+err.Error())
				}
			} else if a.ledgerOf(path) == l {
				present[path] = true
				a.observe(l, path)
			}
		}
	}
	a.faulty, a.nextWalk = faulty, time.Now().Add(max(walkEvery, walkShare*time.Since(start)))

	for range len(a.notifier.notices) { // a file may have been renamed behind the walk
		n := <-a.notifier.notices
		a.hear(n)
		if exists(n.path) {
			present[n.path] = true
		}
	}
	for _, l := range a.ledgers {
		l.forget(func(path string) bool { return !present[path] && !liesIn(faulty, path) })
	}
}

// liesIn reports whether a path is, or is below, any of some others.
func liesIn(places map[string]bool, path string) bool {
	for place := range places {
		if path == place || strings.HasPrefix(path, strings.TrimRight(place, "/")+"/") {
			return true
		}
	}
	return false
}

// A stamp tells the versions of a file apart. It survives a remount and a change of owner.
type stamp struct{ size, modified int64 }

func stampOf(path string) (s stamp, exists bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{}, false
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}, true
}
