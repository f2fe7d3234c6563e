package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/train/folder/internal/annotation"
)

// Parts returns the paths under root to Read for the training and the validation
// data. Unless root is split so, they are root itself and "".
func Parts(root string) (training, validation string) {
	for inner := root; ; {
		if training, validation := partsIn(inner); training != "" {
			return training, validation
		}
		folders := subfolders(inner)
		if len(folders) != 1 || isLink(filepath.Join(inner, folders[0])) { // which might lead in a circle
			return root, ""
		}
		inner = filepath.Join(inner, folders[0])
	}
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// partsIn looks for the parts as folders in root, as folders of its pictures, and
// as Pascal VOC's lists of names.
func partsIn(root string) (training, validation string) {
	if training, validation := pickParts(root, subfolders(root)); training != "" {
		return training, validation
	}
	if pictures := findFolder(root, pictureFolders...); pictures != "" && findFolder(root, maskFolders...) != "" {
		if training, validation := pickParts(pictures, subfolders(pictures)); training != "" {
			return training, validation
		}
	}
	lists := filepath.Join(root, vocLists)
	entries, _ := os.ReadDir(lists) // most folders have none
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return pickParts(lists, names)
}

// pickParts returns the parts among the names in a folder.
func pickParts(folder string, names []string) (training, validation string) {
	var test, others bool
	for _, name := range names {
		switch part := partName(name); {
		case part == "test" || part == "testing":
			test = true
		case part == "train" || part == "training":
			training = filepath.Join(folder, name)
		case slices.Contains([]string{"val", "valid", "validation"}, part):
			validation = filepath.Join(folder, name)
		default:
			others = true
		}
	}
	// One class among others may well be named train, but not beside one named val or test.
	if training == "" || (others && !test && validation == "") {
		return "", ""
	}
	return training, validation
}

// partName reduces "Train", "train.txt" and COCO's "train2017" to "train".
func partName(name string) string {
	name = strings.TrimSuffix(strings.ToLower(name), ".txt")
	if bare := strings.TrimRight(name, "0123456789"); len(name)-len(bare) == len("2017") {
		return bare
	}
	return name
}

// vocLists is the folder in which Pascal VOC lists the pictures of each part.
var vocLists = filepath.Join("ImageSets", "Segmentation")

// isVOCList reports whether path is such a list.
func isVOCList(path string) bool {
	return hasExtension(path, ".txt") && strings.HasSuffix(filepath.Dir(path), vocLists)
}

// listVOC lists the data set that a list is part of, with only the files that it names.
func (r *reader) listVOC(path string) (*listing, error) {
	names, err := annotation.ReadLines(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l, err := r.list(filepath.Join(path, "..", "..", ".."))
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for _, name := range names {
		listed[strings.Trim(name, `"`)] = true
	}
	l.media = slices.DeleteFunc(l.media, func(f file) bool {
		_, name, _ := strings.Cut(l.relative(f.path), string(filepath.Separator))
		return !listed[stem(name)]
	})
	return l, nil
}
