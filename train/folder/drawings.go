package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/internal/parallel"
	"streamcode/train/folder/internal/annotation"
)

// A document is a JSON file of LabelMe or COCO, or one that failed as such.
type document struct {
	*annotation.Document
	path     string
	embedded bool // it holds its picture
	err      error
}

// findDrawings finds pictures that are marked by shapes in JSON files.
func (r *reader) findDrawings(l *listing) (*markedSet, error) {
	documents, err := r.readDocuments(append(documentsOfPart(l.root), l.others...))
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	folders, _ := l.folders()
	if !slices.ContainsFunc(documents, document.hasShapes) {
		i := slices.IndexFunc(documents, func(d document) bool { return d.err != nil })
		if i < 0 || len(folders) > 1 {
			return nil, nil
		}
		return nil, fmt.Errorf("%s: %w", documents[i].path, documents[i].err)
	}
	beside := filepath.Dir(documents[0].path)
	legend, err := annotation.ReadLegend(l.root, filepath.Join(l.root, ".."), beside, filepath.Join(beside, ".."))
	if err != nil {
		return nil, err
	}

	set, finder := &markedSet{root: l.root, legend: legend}, newPictureFinder(l)
	type failure struct {
		path string
		err  error
	}
	var failures []failure
	fail := func(path string, err error) { failures = append(failures, failure{path, err}) }
	marked := map[string]bool{}
	for _, d := range documents {
		if d.err != nil {
			fail(d.path, d.err)
			continue
		}
		set.declared = append(set.declared, d.Classes...)
		for _, drawing := range d.Drawings {
			p, err := finder.find(d, drawing)
			switch {
			case err != nil:
				fail(drawing.Picture, fmt.Errorf("%s marks it, but %w", d.path, err))
			case marked[p.path]:
				fail(p.path, fmt.Errorf("%s marks it a second time, which is left out", d.path))
			default:
				set.pictures = append(set.pictures, p)
				marked[p.path] = true
			}
		}
	}
	if set.pictures == nil {
		return nil, fmt.Errorf("%s: %w; export the annotations with their images", failures[0].path, failures[0].err)
	}
	if len(folders) > 1 && 2*len(marked) < len(l.media) && !slices.ContainsFunc(folders, isPictureFolder) {
		r.note("only %d of the %d pictures are marked in JSON files such as %s, so the folders are taken for the classes", len(marked), len(l.media), documents[0].path)
		return nil, nil
	}
	for _, f := range failures {
		r.skipped(f.path, f.err)
	}
	var unmarked []string
	for _, f := range l.media {
		if !marked[f.path] {
			unmarked = append(unmarked, f.path)
		}
	}
	r.noteUnmarked(unmarked)
	slices.SortStableFunc(set.pictures, func(a, b *markedPicture) int { return strings.Compare(a.path, b.path) })
	return set, nil
}

func (d document) hasShapes() bool {
	return d.err == nil && slices.ContainsFunc(d.Drawings, func(d *annotation.Drawing) bool { return !d.Empty() })
}

// documentsOfPart returns the COCO files that are named after a folder but lie
// outside it: annotations/instances_val.json for val/ or images/val/.
func documentsOfPart(root string) (paths []string) {
	top := filepath.Join(root, "..")
	if isPictureFolder(top) {
		top = filepath.Join(top, "..")
	}
	part := strings.ToLower(nameOf(root))
	for _, folder := range []string{top, findFolder(top, "annotations")} {
		entries, _ := os.ReadDir(folder) // most have none
		for _, e := range entries {
			if name := strings.ToLower(e.Name()); name == part+".json" || strings.HasSuffix(name, "_"+part+".json") {
				paths = append(paths, filepath.Join(folder, e.Name()))
			}
		}
	}
	return paths
}

// readDocuments reads those of the files that are JSON of LabelMe or COCO.
func (r *reader) readDocuments(paths []string) ([]document, error) {
	var documents []document
	for _, path := range paths {
		if hasExtension(path, ".json") {
			documents = append(documents, document{path: path})
		}
	}
	err := parallel.For(r.ctx, len(documents), func(i int) error {
		d := &documents[i]
		d.Document, d.err = annotation.ReadDocument(d.path)
		if d.err == nil {
			d.embedded, d.Embedded = len(d.Embedded) > 0, nil // read again if it is needed
		}
		return nil
	})
	return slices.DeleteFunc(documents, func(d document) bool { return errors.Is(d.err, annotation.ErrForeign) }), err
}
