package folder

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/models"
	"streamcode/train/folder/internal/annotation"
	"streamcode/train/sample"
)

// These checks refuse folders that would otherwise be read, in silence, as something that they are not.

// checkStrayMasks keeps masks that fit no layout from being taken for pictures.
func checkStrayMasks(l *listing) error {
	hasLegend := annotation.HasLegend(l.root)
	var supposed []file
	for _, f := range l.media {
		folders := strings.Split(filepath.Dir(l.relative(f.path)), string(filepath.Separator))
		if hasLegend || slices.ContainsFunc(folders, func(name string) bool { return isOneOf(name, maskFolders) }) {
			supposed = append(supposed, file{mask: f.path})
		}
	}
	if !looksMasked(supposed) {
		return nil
	}
	return fmt.Errorf("%s is a mask, but not where it can be paired with a picture: %s needs the pictures in images/ and their masks in masks/; a tool must export the images too",
		supposed[0].mask, l.root)
}

// checkForeignMarks keeps pictures whose annotations cannot be read from making one class in silence.
func (r *reader) checkForeignMarks(l *listing) error {
	folders, _ := l.folders()
	if len(folders) > 1 {
		return nil
	}
	inPictureFolder := folders != nil && isOneOf(folders[0], pictureFolders)
	stems := map[string]bool{}
	for _, f := range l.media {
		stems[stem(filepath.Base(f.path))] = true
	}
	for _, path := range l.others {
		name := filepath.Base(path)
		if !mayBeAnnotation(name, stems) {
			continue
		}
		const advice = "damaged, or in a format that cannot be read: export it as COCO, as LabelMe's JSON or as masks"
		if name == "annotations.xml" || inPictureFolder {
			return fmt.Errorf("the annotation %s is %s", path, advice)
		}
		r.note("all the pictures make one class; if %s is an annotation, it is %s", path, advice)
		break
	}
	if inPictureFolder && (annotation.HasLegend(l.root) || findFolder(l.root, maskFolders...) != "") {
		return fmt.Errorf("%s has pictures in %s, but no masks or shapes for them", l.root, folders[0])
	}
	return nil
}

// mayBeAnnotation goes by a file's name, and by the stems of the pictures' names.
func mayBeAnnotation(name string, stems map[string]bool) bool {
	if hasExtension(name, ".xml") || hasExtension(name, ".txt") {
		return stems[stem(name)] || maskWord.MatchString(stem(name))
	}
	return hasExtension(name, ".json") && name != models.PreprocessingName
}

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
