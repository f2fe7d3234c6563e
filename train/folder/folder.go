// Package folder reads labelled pictures and videos from a folder.
//
// The folder holds one of:
//
//   - a folder for each class. A file NAME.mask.png marks the pixels of picture
//     NAME.EXT that show the class;
//   - only pictures, which make one class named after the folder;
//   - images/ and masks/, where a mask's pixel is a line number of classes.txt;
//   - train/ and val/, each of them one of the above.
package folder

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/pipeline/media"
	"streamcode/pipeline/media/scan"
	"streamcode/train"
)

// MaskSuffix replaces a picture's extension in the name of its mask.
const MaskSuffix = ".mask.png"

// Parts returns the folders under root that hold the training and the
// validation data. Unless root is split so, they are root itself and "".
func Parts(root string) (training, validation string) {
	entries, _ := os.ReadDir(root) // Read reports the error
	for _, e := range entries {
		path := filepath.Join(root, e.Name())
		switch name := strings.ToLower(e.Name()); {
		case scan.Hidden(name) || !isFolder(path), name == "test":
		case name == "train":
			training = path
		case slices.Contains([]string{"val", "valid", "validation"}, name):
			validation = path
		default: // one class among others may well be named train
			return root, ""
		}
	}
	if training == "" {
		return root, ""
	}
	return training, validation
}

// Read lists the labelled data in root; the pixels are read when an item is
// loaded. A file that belongs to no class, or cannot be listed, goes to skipped.
func Read(root string, o media.Options, skipped func(path string, err error)) (train.Dataset, error) {
	if _, err := os.ReadDir(root); err != nil {
		return train.Dataset{}, err
	}
	o.Colour = true
	if isFolder(filepath.Join(root, "images")) && isFolder(filepath.Join(root, "masks")) {
		return readSegmented(root, o, skipped)
	}

	var data train.Dataset
	var loose []train.Item
	for path, kind := range mediaIn(root, skipped) {
		item := train.Item{Name: path, Load: func() ([]train.Picture, error) { return load(path, kind, o) }}
		relative, _ := filepath.Rel(root, path)
		class, _, nested := strings.Cut(relative, string(filepath.Separator))
		if !nested {
			loose = append(loose, item)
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
			skipped(item.Name, errors.New("it lies in no class's folder"))
		}
		return data, nil
	}
	if len(loose) == 0 {
		return data, fmt.Errorf("%s holds no pictures: give it a folder for each class, with pictures inside", root)
	}
	absolute, err := filepath.Abs(root)
	return train.Dataset{Classes: []string{filepath.Base(absolute)}, Items: loose}, err
}

// mediaIn yields the pictures and videos under root, but no masks.
func mediaIn(root string, skipped func(string, error)) iter.Seq2[string, scan.Kind] {
	return func(yield func(string, scan.Kind) bool) {
		for path, err := range scan.Walk(root) {
			if err != nil {
				skipped(path, scan.Cause(err))
				continue
			}
			format, _ := scan.Sniff(path) // loading reports the error
			if format.Kind != scan.Other && !strings.HasSuffix(path, MaskSuffix) && !yield(path, format.Kind) {
				return
			}
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
