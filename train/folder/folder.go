// Package folder reads labelled pictures and videos from a folder.
//
// The folder holds one of:
//
//   - a folder for each class. A file NAME.mask.png marks the pixels of picture
//     NAME.EXT that show the class;
//   - only pictures, which make one class named after the folder;
//   - pictures whose pixels are marked with their classes, by masks or by the JSON
//     of LabelMe or COCO, laid out as annotation tools export them;
//   - train/ and val/, each of them one of the above.
//
// [ReadSpecimens] reads good and defective parts, as MVTec lays them out.
package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"streamcode/internal/output"
	"streamcode/internal/scan"
	"streamcode/models"
	"streamcode/pipeline/media"
	"streamcode/train/sample"
)

// A reader holds what every step of reading a folder needs.
type reader struct {
	ctx     context.Context
	options media.Options
	skipped func(path string, err error)
	notes   []string
}

func (r *reader) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// Read lists the labelled data in root. An item's pixels are read and
// preprocessed as o says when it is loaded, until ctx is done. Training wants
// o.Colour, to see if there is any. A file that belongs to no class, or cannot
// be listed, goes to skipped.
func Read(ctx context.Context, root string, o media.Options, skipped func(path string, err error)) (sample.Dataset, error) {
	stored, err := models.ReadPreprocessing(root)
	if err != nil {
		return sample.Dataset{}, err
	}
	var total models.Preprocessing
	o.Preprocessing, total = remaining(o.Preprocessing, stored)
	r := &reader{ctx: ctx, options: o, skipped: skipped}
	data, err := r.read(root)
	data.Preprocessing, data.Notes = total, r.notes
	return data, err
}

func (r *reader) read(root string) (sample.Dataset, error) {
	files, err := r.list(root)
	if err != nil {
		return sample.Dataset{}, err
	}
	// An archive is often unpacked into a folder of its own.
	for inner := files; inner != nil; inner = inner.unwrapped() {
		set, err := r.findMarks(inner)
		if err != nil {
			return sample.Dataset{}, err
		}
		if set != nil {
			return r.readMarked(set)
		}
	}
	if err := cmp.Or(checkStrayMasks(files), r.checkForeignMarks(files)); err != nil {
		return sample.Dataset{}, err
	}
	return r.readClasses(files)
}

// readClasses makes a class of each folder, or else one of all the files.
func (r *reader) readClasses(l *listing) (sample.Dataset, error) {
	var data sample.Dataset
	var loose []sample.Item
	for _, f := range r.withMasks(l) {
		item := sample.Item{Name: f.path, Load: func() ([]sample.Picture, error) { return r.load(f) }}
		class := l.folderOf(f.path)
		if class == "" {
			if !isOurChart(f.path) {
				loose = append(loose, item)
			}
			continue
		}
		if len(data.Classes) == 0 || data.Classes[len(data.Classes)-1] != class {
			data.Classes = append(data.Classes, class)
		}
		item.Class = len(data.Classes) - 1
		data.Items = append(data.Items, item)
	}
	if len(data.Items) > 0 {
		for _, item := range loose {
			r.skipped(item.Name, errors.New("it lies in no class's folder"))
		}
		data.Absent = slices.DeleteFunc(subfolders(l.root), func(name string) bool { return slices.Contains(data.Classes, name) })
		return data, nil
	}
	if len(loose) == 0 {
		return data, fmt.Errorf("%s holds no pictures: give it a folder for each class, with pictures inside", l.root)
	}
	return sample.Dataset{Classes: []string{nameOf(l.root)}, Items: loose}, nil
}

// isOurChart reports whether a picture is one that an earlier run drew of the data beside it.
func isOurChart(path string) bool { return output.Confusion.Wrote(path) || output.Atoms.Wrote(path) }

// goodNames are those of a folder of sound parts.
var goodNames = []string{"good", "ok", "normal", "pass"}

// CheckWrapper returns an error if root, from which data was read, seems only to
// wrap the folder of classes: its one class is made of several folders.
func CheckWrapper(root string, data sample.Dataset) error {
	if len(data.Classes) != 1 || data.Scenes != nil || IsGood(data.Classes[0]) {
		return nil
	}
	pictures := &listing{root: root}
	for _, item := range data.Items {
		pictures.media = append(pictures.media, file{path: item.Name})
	}
	inner := pictures
	for next := inner.unwrapped(); next != nil; next = next.unwrapped() {
		inner = next
	}
	folders, loose := inner.folders()
	if inner == pictures || len(folders) < 2 || 2*loose > len(inner.media) {
		return nil
	}
	return fmt.Errorf("all the pictures lie in %s, which would make them one class: if %q and %q in it are classes, name that folder instead; for a defect detector, rename %s to good",
		inner.root, folders[0], folders[1], filepath.Join(root, data.Classes[0]))
}

// subfolders returns the names of the folders in root.
func subfolders(root string) (names []string) {
	entries, _ := os.ReadDir(root) // listing the files reports the error
	for _, e := range entries {
		if !scan.Hidden(e.Name()) && (e.IsDir() || !e.Type().IsRegular() && isFolder(filepath.Join(root, e.Name()))) {
			names = append(names, e.Name())
		}
	}
	return names
}

// findFolder returns the path of the first of the names that is a folder in root,
// in any case of letters, or "".
func findFolder(root string, names ...string) string {
	present := subfolders(root)
	for _, name := range names {
		if i := slices.IndexFunc(present, func(p string) bool { return strings.EqualFold(p, name) }); i >= 0 {
			return filepath.Join(root, present[i])
		}
	}
	return ""
}

func checkFolder(root string) error {
	_, err := os.ReadDir(root)
	if errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%s is a file: put it in a folder that is named after its class", root)
	}
	return err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func hasExtension(path, ext string) bool { return strings.EqualFold(filepath.Ext(path), ext) }

// nameOf returns a folder's own name, even if its path is "." or "..".
func nameOf(folder string) string {
	absolute, _ := filepath.Abs(folder) // without a working directory nothing can be read
	return filepath.Base(absolute)
}
