package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"streamcode/internal/scan"
	"streamcode/pipeline/media"
	"streamcode/train/sample"
)

// A Specimen is a picture of a part that is good, or has a defect.
type Specimen struct {
	Name string // for messages
	Kind string // the name of its folder, such as good or crack

	// Load returns the picture. Its Labels are 1 on the defect, 0 elsewhere and
	// sample.NoClass where it is transparent; they are nil if it is opaque and has no mask.
	Load func() (sample.Marked, error)
}

// ErrVideo is why ReadSpecimens skips a video.
var ErrVideo = errors.New("a part is scored by its picture, and this is a video")

// IsGood reports whether a folder's name says that its parts are sound.
func IsGood(kind string) bool { return isOneOf(kind, goodNames) }

// Inspection reports whether root is laid out as MVTec's data sets are: the good
// parts to learn from in train/good, and the parts to test in test/KIND.
func Inspection(root string) bool {
	training := findFolder(root, "train")
	return training != "" && findFolder(training, goodNames...) != "" && findFolder(root, "test") != ""
}

// ReadSpecimens lists the pictures in a folder that has a folder for each kind, or
// in the test/ of an Inspection. A mask is ../ground_truth/KIND/NAME_mask.png, or
// lies beside its picture. The other arguments are those of Read.
func ReadSpecimens(ctx context.Context, root string, o media.Options, skipped func(path string, err error)) ([]Specimen, error) {
	if Inspection(root) {
		root = findFolder(root, "test")
	}
	r := &reader{ctx: ctx, options: o, skipped: skipped}
	l, err := r.list(root)
	if err != nil {
		return nil, err
	}
	files := r.withMasks(l)
	if truth := findFolder(filepath.Join(root, ".."), "ground_truth"); truth != "" {
		masks, err := r.list(truth)
		if err != nil {
			return nil, err
		}
		paired, _ := pair(&listing{root: root, media: files}, masks) // the others may be of another part
		for i, f := range paired {
			files[i].mask = cmp.Or(files[i].mask, f.mask)
		}
	}
	var specimens []Specimen
	for _, f := range files {
		if f.kind == scan.Video {
			skipped(f.path, ErrVideo)
			continue
		}
		load := func() (sample.Marked, error) { return r.loadSpecimen(f) }
		specimens = append(specimens, Specimen{Name: f.path, Kind: cmp.Or(l.folderOf(f.path), nameOf(root)), Load: load})
	}
	if specimens == nil {
		return nil, fmt.Errorf("%s holds no pictures", root)
	}
	return specimens, nil
}

func (r *reader) loadSpecimen(f file) (sample.Marked, error) {
	frames, m, err := r.readWithMask(f)
	if err != nil {
		return sample.Marked{}, err
	}
	marked := sample.Marked{Image: frames[0].Image}
	if m == nil {
		for _, opacity := range frames[0].Alpha {
			marked.Labels = append(marked.Labels, int16(min(opacity, 1))+sample.NoClass)
		}
		return marked, nil
	}
	var table []int16
	for _, chosen := range m.Marked() {
		table = append(table, int16(chosen))
	}
	marked.Labels, err = lookUp(m, f.mask, table, &frames[0], sample.NoClass)
	return marked, err
}
