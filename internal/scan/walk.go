// Package scan finds pictures and videos in folders. It needs no OpenCV.
package scan

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Walk yields the regular files under root, depth first and sorted by name, or
// root itself if it is no folder. It leaves out hidden files and folders, and
// follows links unless they lead back to a folder that it is inside. What
// cannot be read is yielded with its error, and the walk goes on.
func Walk(root string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			yield(root, Cause(err))
		} else {
			walk(root, []fs.FileInfo{info}, yield)
		}
	}
}

// walk lists dir, the last of ancestors, and reports whether to go on.
func walk(dir string, ancestors []fs.FileInfo, yield func(string, error) bool) bool {
	entries, err := os.ReadDir(dir)
	if err != nil && !yield(dir, Cause(err)) {
		return false
	}
	prefix := Prefix(dir)
	for _, entry := range entries {
		if !Hidden(entry.Name()) && !visit(prefix+entry.Name(), entry, ancestors, yield) {
			return false
		}
	}
	return true
}

func visit(path string, entry fs.DirEntry, ancestors []fs.FileInfo, yield func(string, error) bool) bool {
	if entry.Type().IsRegular() {
		return yield(path, nil)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil: // a broken link matters only if it stands for media
		return byExtension(path).Kind == Other || yield(path, Cause(err))
	case info.Mode().IsRegular():
		return yield(path, nil)
	case info.IsDir() && !slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
		return walk(path, append(ancestors, info), yield)
	}
	return true
}

// Prefix returns what Walk puts before the names in a folder. filepath.Join
// would clean "link/.." into another folder.
func Prefix(folder string) string {
	return strings.TrimRight(folder, string(filepath.Separator)) + string(filepath.Separator)
}

// Hidden reports whether a file or folder of this name is left out of a walk:
// dot files, which include macOS's "._" litter, and Synology's thumbnails.
func Hidden(name string) bool { return strings.HasPrefix(name, ".") || name == "@eaDir" }

// Cause strips the operation and path from a file error, for reports that
// name the file already.
func Cause(err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped error has context to keep.
		return pathErr.Err
	}
	return err
}
