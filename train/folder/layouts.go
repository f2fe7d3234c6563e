package folder

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"streamcode/train/folder/internal/annotation"
)

// The names that tools give to the folders of pictures and of their masks, the
// surest first.
var (
	pictureFolders = []string{"images", "JPEGImages", "imgs", "img", "image"}
	maskFolders    = []string{"masks", "SegmentationClass", "SegmentationClassPNG", "labels", "annotations", "mask", "ann", "gt", "ground_truth"}
)

// A markedSet is pictures with their annotations, before those are read.
type markedSet struct {
	root     string
	pictures []*markedPicture
	legend   annotation.Legend
	declared []string // the classes that the annotations themselves list
}

// findMarks returns the annotated pictures in l, or nil if it is not of that kind.
func (r *reader) findMarks(l *listing) (*markedSet, error) {
	for _, find := range []func(*listing) (*markedSet, error){r.findMaskFolder, r.findMasksOfPart, r.findDrawings, r.findMasksBeside} {
		if set, err := find(l); set != nil || err != nil {
			return set, err
		}
	}
	return nil, nil
}

// findMaskFolder finds masks in a folder of their own: one with a usual name, or
// with a list of classes in it as `label --masks` writes.
func (r *reader) findMaskFolder(l *listing) (*markedSet, error) {
	folders, _ := l.folders()
	named := func(names []string) (found []string) {
		for _, name := range names {
			if i := slices.IndexFunc(folders, func(f string) bool { return strings.EqualFold(f, name) }); i >= 0 {
				found = append(found, folders[i])
			}
		}
		return found
	}
	usual := named(maskFolders)
	listed := slices.DeleteFunc(slices.Clone(folders), func(f string) bool { return !annotation.HasLegend(filepath.Join(l.root, f)) })
	for _, folder := range append(usual, listed...) {
		masks, pictures := l.divide(folder)
		certain := false
		if names := named(pictureFolders); names != nil && names[0] != folder {
			pictures, _ = l.divide(names[0])
			certain = slices.Contains(usual, folder)
		} else if inner := pictures.unwrapped(); inner != nil {
			pictures = inner
		}
		files, orphans := pair(pictures, masks)
		if certain || looksMasked(files) {
			set, err := r.maskSet(l.root, files, orphans, l.root, masks.root, filepath.Join(l.root, ".."))
			if written, _ := annotation.ReadLegend(masks.root); err == nil && written.File != set.legend.File {
				set.legend.Written = written.Names
			}
			return set, err
		}
	}
	return nil, nil
}

// findMasksOfPart finds the masks of images/PART in masks/PART.
func (r *reader) findMasksOfPart(l *listing) (*markedSet, error) {
	if !isPictureFolder(filepath.Join(l.root, "..")) {
		return nil, nil
	}
	top := filepath.Join(l.root, "..", "..")
	all := findFolder(top, maskFolders...)
	if all == "" || !isFolder(filepath.Join(all, nameOf(l.root))) {
		return nil, nil
	}
	masks, err := r.list(filepath.Join(all, nameOf(l.root)))
	if err != nil || masks.media == nil {
		return nil, err
	}
	files, orphans := pair(l, masks)
	return r.maskSet(l.root, files, orphans, masks.root, all, top)
}

func isPictureFolder(path string) bool { return isOneOf(nameOf(path), pictureFolders) }

func isOneOf(name string, names []string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

// findMasksBeside finds masks that lie among the pictures. Unless a list of classes
// says otherwise, those in a class's folder, and NAME.mask.png, only choose pixels.
func (r *reader) findMasksBeside(l *listing) (*markedSet, error) {
	folders, _ := l.folders()
	hasLegend := annotation.HasLegend(l.root)
	if folders != nil && !hasLegend {
		return nil, nil
	}
	pictures, masks := separate(l)
	onlyRegions := !slices.ContainsFunc(masks.media, func(f file) bool { return !isRegionMask(f) })
	if masks.media == nil || onlyRegions && (folders != nil || !hasLegend) {
		return nil, nil
	}
	files, orphans := pair(pictures, masks)
	return r.maskSet(l.root, files, orphans, l.root, filepath.Join(l.root, ".."))
}

// exampleName is how `serve` names the examples that are painted in it.
var exampleName = regexp.MustCompile(`^\d{8}-\d{6}-\d{3}\.png$`)

// maskSet makes a set of the files that have masks, with the legend in the first
// of the folders that has one.
func (r *reader) maskSet(root string, files []file, orphans []string, legendFolders ...string) (*markedSet, error) {
	legend, err := annotation.ReadLegend(legendFolders...)
	if err != nil {
		return nil, err
	}
	set := &markedSet{root: root, legend: legend}
	var unmarked []string
	for _, f := range files {
		if f.mask == "" {
			unmarked = append(unmarked, f.path)
			continue
		}
		set.pictures = append(set.pictures, &markedPicture{path: f.path, mark: f.mask})
		set.legend.Numbered = set.legend.Numbered || exampleName.MatchString(filepath.Base(f.path))
	}
	if set.pictures == nil {
		return nil, fmt.Errorf("no picture in %s has a mask of its name", root)
	}
	if findFolder(root, "JPEGImages") != "" { // Pascal VOC has more pictures than masks
		r.noteUnmarked(unmarked)
	} else {
		for _, path := range unmarked {
			r.skipped(path, errors.New("no mask has its name"))
		}
	}
	if orphans != nil {
		r.note("left out %d masks that match no picture, such as %s", len(orphans), orphans[0])
	}
	return set, nil
}

func (r *reader) noteUnmarked(paths []string) {
	if paths != nil {
		r.note("left out %d pictures that have no annotation, such as %s", len(paths), paths[0])
	}
}
