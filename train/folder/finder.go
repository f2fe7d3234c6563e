package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/internal/scan"
	"streamcode/train/folder/internal/annotation"
)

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
			f.byName[name] = append(f.byName[name], m.path)
			f.byStem[stem(m.path)] = m.path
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
