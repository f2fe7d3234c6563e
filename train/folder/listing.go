package folder

import (
	"path/filepath"
	"slices"
	"strings"

	"streamcode/internal/scan"
)

// A file is a picture or a video, with the path of its mask if it has one.
type file struct {
	path, mask string
	kind       scan.Kind
}

// A listing holds the files under a folder, in the order of a walk.
type listing struct {
	root   string
	media  []file   // masks among them
	others []string // such as JSON
}

func (r *reader) list(root string) (*listing, error) {
	if isVOCList(root) {
		return r.listVOC(root)
	}
	if err := checkFolder(root); err != nil {
		return nil, err
	}
	l := &listing{root: root}
	for path, err := range scan.Walk(root) {
		if err != nil {
			r.skipped(path, scan.Cause(err))
			continue
		}
		if format, _ := scan.Sniff(path); format.Kind != scan.Other { // loading reports the error
			l.media = append(l.media, file{path: path, kind: format.Kind})
		} else {
			l.others = append(l.others, path)
		}
	}
	return l, r.ctx.Err()
}

func (l *listing) relative(path string) string {
	relative, _ := filepath.Rel(l.root, path) // both come from the same path
	return relative
}

// folderOf returns the folder of root that a file lies in, or "" if it lies in root itself.
func (l *listing) folderOf(path string) string {
	folder, _, nested := strings.Cut(l.relative(path), string(filepath.Separator))
	if !nested {
		return ""
	}
	return folder
}

// folders returns those of root that hold media, and the number of media in root itself.
func (l *listing) folders() (names []string, loose int) {
	for _, f := range l.media {
		if name := l.folderOf(f.path); name == "" {
			loose++
		} else {
			names = append(names, name)
		}
	}
	return slices.Compact(names), loose
}

// divide returns the listing of a folder of root, and that of all else.
func (l *listing) divide(folder string) (inside, outside *listing) {
	inside, outside = &listing{root: filepath.Join(l.root, folder)}, &listing{root: l.root}
	side := func(path string) *listing {
		if l.folderOf(path) == folder {
			return inside
		}
		return outside
	}
	for _, f := range l.media {
		s := side(f.path)
		s.media = append(s.media, f)
	}
	for _, path := range l.others {
		s := side(path)
		s.others = append(s.others, path)
	}
	return inside, outside
}

// unwrapped returns the listing of the one folder that holds all the media, or nil.
func (l *listing) unwrapped() *listing {
	folders, loose := l.folders()
	if len(folders) != 1 || loose > 0 {
		return nil
	}
	inside, _ := l.divide(folders[0])
	return inside
}
