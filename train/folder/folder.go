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
	"slices"

	"streamcode/internal/output"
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
