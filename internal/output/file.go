package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A File is an output that is being written. Commit puts it in place, and
// Discard drops it. Neither needs a call of Close.
type File struct {
	*temporary

	guard        *Guard
	kind         *Kind
	path, target string // as given, and without links
}

// Create starts a file of a kind, if the rule allows it. The caller defers Discard.
func (g *Guard) Create(kind *Kind, path string) (*File, error) {
	// Only the kernel can follow a link to a pipe, such as /dev/stdout.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() || strings.HasSuffix(path, "/") {
		return nil, cannotWrite(path, ErrIrregular)
	}
	f := &File{guard: g, kind: kind, path: path, target: Resolve(path)}
	_, err := g.allow(kind, f.target)
	if err == nil {
		f.temporary, err = newTemporary(filepath.Dir(f.target), path)
	}
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	return f, nil
}

// MakeFolder makes the folders that a file of a kind is to lie in.
func (g *Guard) MakeFolder(kind *Kind, file string) error {
	folder := Resolve(filepath.Dir(file))
	if err := g.checkPlace(kind, folder); err != nil {
		return cannotWrite(file, err)
	}
	return cannotWrite(file, os.MkdirAll(folder, 0o777))
}

// Commit marks the file as being of its kind, and puts it in place.
func (f *File) Commit() error {
	defer f.Discard()
	return cannotWrite(f.path, f.commit())
}

func (f *File) commit() error {
	if f.kind.mark != nil {
		if err := f.kind.mark(f.File, f.kind.name, f.path); err != nil {
			return err
		}
	}
	if !f.kind.bulk {
		if err := f.Sync(); err != nil {
			return err
		}
	}
	if err := f.link(f.target); !errors.Is(err, fs.ErrExist) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	// A long run gives someone the time to put another file there.
	old, err := f.guard.allow(f.kind, f.target)
	if err != nil {
		return err
	}
	if old != nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return f.rename(f.target)
}
