// Package output writes every file that streamcode writes, under one rule: an
// output never destroys what streamcode did not write.
//
// What lies at an output's path decides what happens to it:
//
//	nothing, or an empty file                  written
//	an earlier output of the same [Kind]       replaced
//	any other regular file                     replaced only with Force
//	an input, a folder, a device or a pipe     never replaced
//
// A link is followed, and stays. A file appears only when it is complete. Until
// then it has no name, so a killed program leaves nothing behind.
//
// A command makes one [Guard], calls [Guard.Check] or [Guard.CheckFolder] for
// each output before it begins its work, and then writes through the Guard,
// which checks each file again.
package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"streamcode/internal/quote"
	"streamcode/internal/scan"
)

// The reasons for a refusal.
var (
	ErrForeign   = errors.New("--force replaces it")
	ErrInput     = errors.New("choose another place")
	ErrIrregular = errors.New("it is not a regular file")
)

// ConcernsOneFile reports whether err refuses only the file that it names, so
// that a run which writes many can report it and go on.
func ConcernsOneFile(err error) bool {
	return errors.Is(err, ErrForeign) || errors.Is(err, ErrInput) || errors.Is(err, ErrIrregular) || errors.Is(err, unix.ENAMETOOLONG)
}

// A Guard applies the rule for one run. The zero value knows of no inputs, and
// forces nothing. It is safe for concurrent use, once its fields are set.
type Guard struct {
	Force  bool     // replace regular files that are no earlier output
	Inputs []string // the files and folders that the run reads; other names, such as URLs, do no harm

	index inputIndex
}

// Check returns an error if a file of a kind may not, or cannot, be written to path.
func (g *Guard) Check(kind *Kind, path string) error {
	file, err := g.Create(kind, path)
	if err == nil {
		file.Discard()
	}
	return err
}

// CheckFolder is Check for a folder that files of a kind are to be written in.
// The folder need not exist yet.
func (g *Guard) CheckFolder(kind *Kind, path string) error {
	folder := Resolve(path)
	if err := g.checkPlace(kind, folder); err != nil {
		return cannotWrite(path, err)
	}
	return cannotWrite(path, checkWritable(folder))
}

// WriteFile writes a whole file, as Create and Commit do. Another's file that
// holds just this data is left as it is.
func (g *Guard) WriteFile(kind *Kind, path string, data []byte) error {
	file, err := g.Create(kind, path)
	if errors.Is(err, ErrForeign) && holds(path, data) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return cannotWrite(path, err)
	}
	return file.Commit()
}

func holds(path string, data []byte) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() != int64(len(data)) {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && bytes.Equal(content, data)
}

// allow applies the rule to a path without links. It returns the file that is
// to be replaced, if there is one.
func (g *Guard) allow(kind *Kind, target string) (fs.FileInfo, error) {
	if err := g.checkPlace(kind, target); err != nil {
		return nil, err
	}
	old, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !old.Mode().IsRegular():
		return nil, ErrIrregular
	}

	// A folder may hold its own model or tags, which are not read as part of it.
	ours := old.Size() == 0 || kind.Wrote(target)
	if input, found := g.index.find(g.Inputs, old, kind.apart || !ours); found {
		return nil, fmt.Errorf("it is among the inputs, as %s: %w", quote.Printable(input), ErrInput)
	}
	switch {
	case g.Force:
		return old, nil
	case !ours:
		return nil, fmt.Errorf("it exists, and is not %s as streamcode wrote it: %w", kind.withArticle(), ErrForeign)
	}
	return old, unix.Access(target, unix.W_OK) // renaming would ignore write protection
}

// checkPlace keeps out of the input folders what the next run would read as input.
func (g *Guard) checkPlace(kind *Kind, target string) error {
	if !kind.apart {
		return nil
	}
	if folder, found := g.index.folderHolding(g.Inputs, target); found {
		return fmt.Errorf("it lies in the input folder %s: %w", quote.Printable(folder), ErrInput)
	}
	return nil
}

// checkWritable checks a folder, or else the nearest one above it that exists.
func checkWritable(folder string) error {
	info, err := os.Stat(folder)
	switch parent := filepath.Dir(folder); {
	case errors.Is(err, fs.ErrNotExist) && parent != folder:
		return checkWritable(parent)
	case err != nil:
		return err
	case !info.IsDir():
		return unix.ENOTDIR
	}
	return unix.Access(folder, unix.W_OK|unix.X_OK)
}

// cannotWrite names path in err, unless that is nil.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", quote.Printable(path), scan.Cause(err))
}
