package watch

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"streamcode/internal/output"
	"streamcode/internal/scan"
)

const (
	ledgerName = ".streamcode-watched"
	lineFormat = "%d %d %q\n" // size, time and the path within the folder
	// spareLines is how many lines beyond twice its files a ledger may have before it is rewritten.
	spareLines = 1000
)

// A ledger knows which files of a folder have been labelled. It is safe for concurrent use.
type ledger struct {
	prefix string   // of every path in the folder
	folder *os.File // holds the lock
	path   string
	warn   func(source, about string)

	mu      sync.Mutex
	done    map[string]stamp
	claimed map[string]stamp // being labelled, or no media; these are not saved
	file    *os.File         // nil after a failed write, until the ledger has been rewritten
	lines   int
}

func openLedger(folder string, warn func(source, about string)) (*ledger, error) {
	l := &ledger{prefix: strings.TrimRight(folder, "/") + "/", warn: warn, done: map[string]stamp{}, claimed: map[string]stamp{}}
	var err error
	if l.folder, err = os.Open(folder); err != nil {
		return nil, err
	}
	// Where there are no locks, a second run goes unnoticed.
	if errors.Is(unix.Flock(int(l.folder.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		err = errors.New("it is being watched already")
	} else if l.path, err = ledgerPath(l.prefix); err == nil {
		err = l.load()
	}
	if err != nil {
		l.close()
		return nil, fmt.Errorf("cannot watch %s: %w", folder, err)
	}
	return l, nil
}

// ledgerPath returns a place in the folder or, if that cannot be written, among the user's state.
func ledgerPath(prefix string) (string, error) {
	if unix.Access(prefix, unix.W_OK) == nil {
		return prefix + ledgerName, nil
	}
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", errors.New("it is read-only, so set XDG_STATE_HOME to a folder for the list of labelled files")
		}
		state = filepath.Join(home, ".local", "state")
	}
	folder := filepath.Join(state, "streamcode")
	name := fmt.Sprintf("watched-%.8x", sha256.Sum256([]byte(output.Resolve(prefix))))
	return filepath.Join(folder, name), os.MkdirAll(folder, 0o777)
}

// load reads the ledger, but for a line that a kill has cut short, and writes it afresh.
func (l *ledger) load() error {
	file, err := scan.Open(l.path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err == nil {
		defer file.Close()
		for lines := bufio.NewScanner(file); lines.Scan(); {
			var s stamp
			var name string
			if _, err := fmt.Sscanf(lines.Text(), lineFormat, &s.size, &s.modified, &name); err == nil {
				l.done[l.prefix+name] = s
			}
		}
	}
	if err := l.rewrite(); err != nil {
		l.fail(err)
	}
	return nil
}

func (l *ledger) rewrite() (err error) {
	var text []byte
	for path, s := range l.done {
		text = l.appendLine(text, path, s)
	}
	if err := new(output.Guard).WriteFile(output.Edited, l.path, text); err != nil {
		return err
	}
	l.file.Close()
	l.lines = len(l.done)
	l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND, 0)
	return err
}

func (l *ledger) appendLine(text []byte, path string, s stamp) []byte {
	return fmt.Appendf(text, lineFormat, s.size, s.modified, strings.TrimPrefix(path, l.prefix))
}

func (l *ledger) fail(err error) {
	l.warn(l.path, fmt.Sprint("cannot note which files are labelled, so a restart may label some again: ", scan.Cause(err)))
	l.file.Close()
	l.file = nil
}

// has reports whether this version of a file is done or claimed.
func (l *ledger) has(path string, s stamp) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	done, isDone := l.done[path]
	claimed, isClaimed := l.claimed[path]
	return isDone && done == s || isClaimed && claimed == s
}

func (l *ledger) claim(path string, s stamp) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.claimed[path] = s
}

func (l *ledger) release(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.claimed, path)
}

// record notes, on disk too, that a file is done.
func (l *ledger) record(path string, s stamp) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.done[path] = s
	if l.claimed[path] == s {
		delete(l.claimed, path)
	}
	if l.file == nil {
		return
	}
	l.lines++
	if _, err := l.file.Write(l.appendLine(nil, path, s)); err != nil {
		l.fail(err)
	}
}

// forget drops the files that are gone, and brings the ledger on disk up to date if it needs that.
func (l *ledger) forget(isGone func(path string) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A drive that is not mounted looks like an empty folder.
	if !l.inPlace() && isEmpty(l.prefix) {
		return
	}
	gone := func(path string, _ stamp) bool { return isGone(path) }
	maps.DeleteFunc(l.done, gone)
	maps.DeleteFunc(l.claimed, gone)
	if l.file == nil || l.lines > 2*len(l.done)+spareLines || !exists(l.path) {
		_ = l.rewrite() // the next walk tries again
	}
}

// inPlace reports whether the folder is the one that was opened.
func (l *ledger) inPlace() bool {
	opened, errOpened := l.folder.Stat()
	now, errNow := os.Stat(l.prefix)
	return errOpened == nil && errNow == nil && os.SameFile(opened, now)
}

func isEmpty(folder string) bool {
	entries, _ := os.ReadDir(folder)
	return len(entries) == 0
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (l *ledger) close() {
	l.file.Close()
	l.folder.Close()
}
