package output

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// A temporary file has a name of this form on a file system that has no
// nameless files, and for an instant when it replaces another.
const hiddenPrefix, hiddenSuffix = ".streamcode-", ".part"

// A temporary is a file that is not yet in place. It is locked for as long as it
// has a hidden name, so one that is found unlocked was left by a killed run.
type temporary struct {
	*os.File
	folder string
	hidden string // its path, if it has one
}

// openNameless is a variable so that tests can do without it.
var openNameless = nameless

// newTemporary opens a file in a folder. Its errors will call it label.
func newTemporary(folder, label string) (*temporary, error) {
	t := &temporary{folder: folder}
	fd, err := openNameless(folder)
	if err != nil {
		t.hidden = hiddenName(folder)
		fd, err = unix.Open(t.hidden, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o666)
	}
	if err != nil {
		return nil, err
	}
	_ = unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) // where there are no locks, nothing is swept
	t.File = os.NewFile(uintptr(fd), label)
	return t, nil
}

// Name returns a path by which a library can open the file.
func (t *temporary) Name() string {
	if t.hidden != "" {
		return t.hidden
	}
	return descriptorPath(t.Fd())
}

// Discard closes the file, and drops it unless it was put in place.
func (t *temporary) Discard() {
	if t.hidden != "" {
		_ = os.Remove(t.hidden) // or else a later run sweeps it
		t.hidden = ""
	}
	_ = t.Close()
}

// link gives a nameless file a name that no other file has.
func (t *temporary) link(path string) error {
	if t.hidden != "" {
		return errors.ErrUnsupported
	}
	return unix.Linkat(unix.AT_FDCWD, t.Name(), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

// rename puts the file in the place of whatever is at path.
func (t *temporary) rename(path string) error {
	if t.hidden == "" {
		hidden := hiddenName(t.folder)
		if err := t.link(hidden); err != nil {
			return err
		}
		t.hidden = hidden
	}
	if err := unix.Rename(t.hidden, path); err != nil {
		return err
	}
	t.hidden = ""
	return t.Close() // a network drive may only now say that it is full
}

// sweeps holds a function for each folder, which sweeps it once.
var sweeps sync.Map

// hiddenName returns a new path in a folder, which it first clears of what killed runs left.
func hiddenName(folder string) string {
	sweepOnce, _ := sweeps.LoadOrStore(folder, sync.OnceFunc(func() { sweep(folder) }))
	sweepOnce.(func())()
	return filepath.Join(folder, hiddenPrefix+rand.Text()+hiddenSuffix)
}

func sweep(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		if entry.Type().IsRegular() && strings.HasPrefix(name, hiddenPrefix) && strings.HasSuffix(name, hiddenSuffix) {
			removeAbandoned(filepath.Join(folder, name))
		}
	}
}

func removeAbandoned(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 { // a live run may be about to lock an empty one
		return
	}
	if unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil {
		_ = os.Remove(path)
	}
}
