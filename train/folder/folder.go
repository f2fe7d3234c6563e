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
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"streamcode/internal/scan"
	"streamcode/models"
	"streamcode/pipeline/media"
	"streamcode/train"
)

// Parts returns the folders under root that hold the training and the
// validation data. Unless root is split so, they are root itself and "".
func Parts(root string) (training, validation string) {
	entries, _ := os.ReadDir(root) // Read reports the error
	var test, others bool
	for _, e := range entries {
		path := filepath.Join(root, e.Name())
		switch name := strings.ToLower(e.Name()); {
		case scan.Hidden(name) || !isFolder(path):
		case name == "test":
			test = true
		case name == "train":
			training = path
		case slices.Contains([]string{"val", "valid", "validation"}, name):
			validation = path
		default:
			others = true
		}
	}
	// One class among others may well be named train, but not beside one named val or test.
	if training == "" || (others && !test && validation == "") {
		return root, ""
	}
	return training, validation
}

// Read lists the labelled data in root. An item's pixels are read and
// preprocessed as o says when it is loaded, until ctx is done. Training wants
// o.Colour, to see if there is any. A file that belongs to no class, or cannot
// be listed, goes to skipped.
func Read(ctx context.Context, root string, o media.Options, skipped func(path string, err error)) (train.Dataset, error) {
	stored, err := models.ReadPreprocessing(root)
	if err != nil {
		return train.Dataset{}, err
	}
	var total models.Preprocessing
	o.Preprocessing, total = remaining(o.Preprocessing, stored)
	data, err := list(ctx, root, o, skipped)
	data.Preprocessing = total
	return data, err
}

func list(ctx context.Context, root string, o media.Options, skipped func(path string, err error)) (train.Dataset, error) {
	entries, err := os.ReadDir(root)
	if errors.Is(err, syscall.ENOTDIR) {
		return train.Dataset{}, fmt.Errorf("%s is a file: put it in a folder that is named after its class", root)
	} else if err != nil {
		return train.Dataset{}, err
	}
	if isFolder(filepath.Join(root, "images")) && isFolder(filepath.Join(root, "masks")) {
		return readSegmented(ctx, root, o, skipped)
	}

	var data train.Dataset
	var loose []train.Item
	for _, f := range filesIn(root, skipped) {
		item := train.Item{Name: f.path, Load: func() ([]train.Picture, error) { return f.load(ctx, o) }}
		relative, _ := filepath.Rel(root, f.path)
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
		for _, e := range entries {
			if !scan.Hidden(e.Name()) && !slices.Contains(data.Classes, e.Name()) && isFolder(filepath.Join(root, e.Name())) {
				data.Absent = append(data.Absent, e.Name())
			}
		}
		return data, nil
	}
	if len(loose) == 0 {
		return data, fmt.Errorf("%s holds no pictures: give it a folder for each class, with pictures inside", root)
	}
	absolute, err := filepath.Abs(root)
	return train.Dataset{Classes: []string{filepath.Base(absolute)}, Items: loose}, err
}

// A file is a picture or a video, with the path of its mask if it has one.
type file struct {
	path, mask string
	kind       scan.Kind
}

// filesIn lists the pictures and videos under root. The mask of NAME.EXT is
// NAME.mask.png or NAME.EXT.mask.png; one that matches nothing goes to skipped.
func filesIn(root string, skipped func(string, error)) (files []file) {
	masks := map[string]string{} // by NAME or NAME.EXT
	for path, err := range scan.Walk(root) {
		if err != nil {
			skipped(path, scan.Cause(err))
			continue
		}
		switch format, _ := scan.Sniff(path); { // loading reports the error
		case format.Kind == scan.Other:
		case strings.EqualFold(filepath.Ext(stem(path)), ".mask"):
			masks[stem(stem(path))] = path
		default:
			files = append(files, file{path: path, kind: format.Kind})
		}
	}
	used := map[string]bool{}
	for i, f := range files {
		files[i].mask = cmp.Or(masks[f.path], masks[stem(f.path)])
		used[files[i].mask] = true
	}
	for _, mask := range slices.Sorted(maps.Values(masks)) {
		if !used[mask] {
			skipped(mask, errors.New("no picture or video beside this mask has its name"))
		}
	}
	return files
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
