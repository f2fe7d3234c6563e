package output

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"streamcode/internal/scan"
)

// maxLinks is the kernel's limit on the links in one path.
const maxLinks = 40

// A fileID is the same for every name of a file. The time tells a file from a
// deleted one whose inode it has been given.
type fileID struct {
	device, inode uint64
	modified      int64
}

func identify(info fs.FileInfo) fileID {
	stat := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(stat.Dev), stat.Ino, info.ModTime().UnixNano()} //nolint:unconvert // Dev's type varies with the system.
}

// An inputIndex finds files among a run's inputs. It looks at the inputs once,
// and walks their folders only when a file in them could be lost.
type inputIndex struct {
	listOnce sync.Once
	named    map[fileID]string
	folders  map[string]string // by resolved path: the name as given

	walkOnce sync.Once
	inside   map[fileID]string
}

func (x *inputIndex) list(inputs []string) {
	x.listOnce.Do(func() {
		x.named, x.folders = map[fileID]string{}, map[string]string{}
		for _, input := range inputs {
			info, err := os.Stat(input)
			switch {
			case err != nil:
			case info.IsDir():
				x.folders[Resolve(input)] = input
			default:
				x.named[identify(info)] = input
			}
		}
	})
}

func (x *inputIndex) walk() {
	x.walkOnce.Do(func() {
		x.inside = map[fileID]string{}
		for _, folder := range x.folders {
			for path := range scan.Walk(folder) {
				if info, err := os.Stat(path); err == nil {
					x.inside[identify(info)] = path
				}
			}
		}
	})
}

// find returns the name under which the run reads a file.
func (x *inputIndex) find(inputs []string, file fs.FileInfo, searchFolders bool) (string, bool) {
	x.list(inputs)
	name, found := x.named[identify(file)]
	if !found && searchFolders {
		x.walk()
		name, found = x.inside[identify(file)]
	}
	return name, found
}

// folderHolding returns the input folder that a resolved path is, or lies in.
func (x *inputIndex) folderHolding(inputs []string, path string) (string, bool) {
	x.list(inputs)
	for {
		name, found := x.folders[path]
		parent := filepath.Dir(path)
		if found || parent == path {
			return name, found
		}
		path = parent
	}
}

// Resolve returns an absolute path without links, even if its end does not exist.
func Resolve(path string) string {
	if !filepath.IsAbs(path) {
		if here, err := os.Getwd(); err == nil {
			path = here + "/" + path // filepath.Abs would clean "link/.." into another folder
		}
	}
	return resolve(path, maxLinks)
}

func resolve(path string, linksLeft int) string {
	folder, name := filepath.Split(strings.TrimRight(path, "/"))
	if folder == "" {
		return path
	}
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		resolved = resolve(folder, linksLeft)
	}
	path = filepath.Join(resolved, name)
	target, err := os.Readlink(path)
	if err != nil || linksLeft == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = resolved + "/" + target
	}
	return resolve(target, linksLeft-1)
}
