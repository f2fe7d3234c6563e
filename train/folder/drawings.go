package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/internal/parallel"
	"streamcode/internal/scan"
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
	marked, failures := map[string]bool{}, map[string]error{}
	var failed []string
	fail := func(path string, err error) { failed, failures[path] = append(failed, path), err }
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
				set.pictures, marked[p.path] = append(set.pictures, p), true
			}
		}
	}
	if set.pictures == nil {
		return nil, fmt.Errorf("%s: %w; export the annotations with their images", failed[0], failures[failed[0]])
	}
	if len(folders) > 1 && 2*len(marked) < len(l.media) && !slices.ContainsFunc(folders, isPictureFolder) {
		r.note("only %d of the %d pictures are marked in JSON files such as %s, so the folders are taken for the classes", len(marked), len(l.media), documents[0].path)
		return nil, nil
	}
	for _, path := range failed {
		r.skipped(path, failures[path])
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

// A pictureFinder finds pictures by the paths that a tool saved, which are often
// those of another computer.
type pictureFinder struct {
	byStem map[string]string   // by the whole path without its extension
	byName map[string][]string // by the last part of the path, in lower case
}

func newPictureFinder(l *listing) *pictureFinder {
	f := &pictureFinder{byStem: map[string]string{}, byName: map[string][]string{}}
	for _, m := range l.media {
		if m.kind == scan.Picture {
			name := strings.ToLower(filepath.Base(m.path))
			f.byName[name], f.byStem[stem(m.path)] = append(f.byName[name], m.path), m.path
		}
	}
	return f
}

func (f *pictureFinder) find(d document, drawing *annotation.Drawing) (*markedPicture, error) {
	p := &markedPicture{mark: d.path, drawing: drawing, upright: d.Upright}
	candidates := f.byName[strings.ToLower(filepath.Base(drawing.Picture))]
	beside := f.byStem[stem(d.path)]
	if i := slices.IndexFunc(candidates, func(path string) bool { return stem(path) == stem(d.path) }); i >= 0 {
		beside = candidates[i]
	}
	named := filepath.Join(filepath.Dir(d.path), drawing.Picture)
	switch _, err := os.Stat(named); {
	case beside != "" && len(d.Drawings) == 1: // the pair may have been renamed
		p.path = beside
	case candidates != nil:
		best := mostAlike(candidates, named, d.path)
		if len(best) > 1 {
			return nil, fmt.Errorf("that may be %s or %s", best[0], best[1])
		}
		p.path = best[0]
	case err == nil && drawing.Picture != "":
		p.path = named
	case d.embedded:
		p.path, p.embedded = d.path, true
	default:
		return nil, errors.New("there is no such picture")
	}
	return p, nil
}

// mostAlike returns the paths that end most like wanted. Of those, one wins whose
// folder the document is named after, as images/val for instances_val.json.
func mostAlike(paths []string, wanted, document string) (best []string) {
	const separator = string(filepath.Separator)
	most := -1
	for _, path := range paths {
		a, b, score := strings.Split(filepath.Clean(path), separator), strings.Split(wanted, separator), 0
		for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
			a, b, score = a[:len(a)-1], b[:len(b)-1], score+2
		}
		if len(a) > 0 && strings.HasSuffix(stem(document), "_"+a[len(a)-1]) {
			score++
		}
		if score > most {
			best, most = nil, score
		}
		if score == most {
			best = append(best, path)
		}
	}
	return best
}
