package teach

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train"
)

// Limits on teaching.
const (
	MaxExamples = 200 // each stroke trains on all of them
	MaxClasses  = unlabelled
	MaxName     = 64 // characters in a class's name
	maxDrafts   = 4  // frozen frames with nothing painted on them
)

// A RefusalError says what is wrong with a request, where nothing has failed.
type RefusalError struct{ error }

func refuse(format string, args ...any) error { return RefusalError{fmt.Errorf(format, args...)} }

// ErrNoExample means that an example was deleted, or was never painted on and has expired.
var ErrNoExample = errors.New("that frame is gone: freeze another")

// checkName refuses what a model, or a line of classes.txt, cannot hold.
func checkName(class string) error {
	switch {
	case utf8.RuneCountInString(class) > MaxName:
		return refuse("a class's name has at most %d characters", MaxName)
	case class == "-":
		return refuse("a lone dash cannot name a class, as it means no class in classes.txt")
	case class != strings.TrimSpace(class), strings.ContainsFunc(class, unicode.IsControl), strings.ContainsRune(class, '\uFEFF'):
		return refuse("%q cannot name a class: it has a control character, or a space at an end", class)
	}
	if err := models.ValidateClasses([]string{class}); err != nil {
		return RefusalError{err}
	}
	return nil
}

// Name checks the name of a new class, and gives it a colour.
func (t *Teacher) Name(class string) error {
	if err := checkName(class); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.folder.addNames(class)
}

// Freeze keeps img, which must not change, to be painted on. It returns the example's ID.
func (t *Teacher) Freeze(img plugins.Image, still bool) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	for at := time.Now().UTC(); ; at = at.Add(time.Millisecond) {
		id := strings.Replace(at.Format("20060102-150405.000"), ".", "-", 1)
		if _, err := t.example(id); err != nil {
			t.addDraft(newExample(id, img, still))
			return id
		}
	}
}

// Restore is Freeze for a frame that has been lost, as by a restart, under its old ID.
func (t *Teacher) Restore(id string, img plugins.Image) error {
	if !frozenID.MatchString(id) {
		return ErrNoExample
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, err := t.example(id); err != nil {
		t.addDraft(newExample(id, img, false))
	}
	return nil
}

func (t *Teacher) addDraft(e *Example) {
	t.drafts = slices.DeleteFunc(t.drafts, func(other *Example) bool { return other.ID == e.ID })
	t.drafts = append(t.drafts, e)
	t.drafts = slices.Delete(t.drafts, 0, max(len(t.drafts)-maxDrafts, 0))
}

// Example returns the example with an ID, and the class of each value in its mask.
func (t *Teacher) Example(id string) (e *Example, names []string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e, err = t.example(id)
	return e, t.folder.names[:min(len(t.folder.names), unlabelled)], err
}

func (t *Teacher) example(id string) (*Example, error) {
	for _, e := range slices.Concat(t.now.examples, t.drafts) {
		if e.ID == id {
			return e, nil
		}
	}
	return nil, ErrNoExample
}

// Paint applies strokes to an example as one step. Like every edit, it is on
// disk when it returns, and the taught model follows shortly.
func (t *Teacher) Paint(id string, strokes ...Stroke) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e, err := t.example(id)
	if err != nil {
		return err
	}
	var classes []string
	for _, s := range strokes {
		if err := s.check(e.Grid); err != nil {
			return err
		}
		classes = append(classes, s.Class)
	}
	if err := t.folder.addNames(classes...); err != nil {
		return err
	}
	mask := e.mask()
	for _, s := range strokes {
		s.draw(mask, t.folder.value(s.Class))
	}
	return t.commitPaint(t.now.with(e.with(mask)), Step{What: "a stroke", Example: id})
}

// Clear erases all paint from an example, as one step.
func (t *Teacher) Clear(id string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e, err := t.example(id)
	if err != nil {
		return err
	}
	return t.commitPaint(t.now.with(e.blank()), Step{What: "clearing a frame", Example: id})
}

// Forget erases a class from every example, as one step.
func (t *Teacher) Forget(class string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if class == "" || !slices.Contains(t.folder.names, class) {
		return nil
	}
	next, value := t.now, t.folder.value(class)
	for _, e := range t.now.examples {
		if e.pixels[value] > 0 {
			mask := e.mask()
			mask.Pix = bytes.ReplaceAll(mask.Pix, []byte{value}, []byte{unlabelled})
			next = next.with(e.with(mask))
		}
	}
	return t.commitPaint(next, Step{What: fmt.Sprintf("forgetting %q", class)})
}

// KeepLabels paints the unpainted pixels of an example as the model in use labels
// them. If that is the loaded model, the taught one is from then on a correction of it.
func (t *Teacher) KeepLabels(id string) error {
	e, _, err := t.Example(id)
	if err != nil {
		return err
	}
	l := t.Labeller()
	if err := train.CheckCorrectable(l.Model()); err != nil {
		return RefusalError{err}
	}
	r, err := e.Label(l)
	if err != nil {
		return err
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if e, err = t.example(id); err != nil { // it may have been painted meanwhile
		return err
	}
	values := map[pipeline.Label]uint8{}
	for _, share := range r.Shares {
		const speck = 0.01 // whose few blocks would teach as much as any other class's
		if share.Label < 0 || share.Fraction < speck {
			continue
		}
		if err := t.folder.addNames(r.Name(share.Label)); err != nil {
			return err
		}
		values[share.Label] = t.folder.value(r.Name(share.Label))
	}
	mask := e.mask()
	for y, spans := range r.Mask.Scan(mask.Rect.Size()) {
		row, x := mask.Pix[y*mask.Stride:], 0
		for _, span := range spans {
			value, kept := values[span.Label]
			for ; x < span.End; x++ {
				if kept && row[x] == unlabelled {
					row[x] = value
				}
			}
		}
	}
	next := t.now.with(e.with(mask))
	if l.Base == t.options.Model && !next.Corrects {
		next.Corrects, next.Taught = true, tuning{Threshold: next.Loaded.Threshold}
	}
	return t.commitPaint(next, Step{What: "keeping the labels", Example: id})
}

// commitPaint is commit for a change of the paint. That puts the taught model in
// the place of the built-in one, but never in that of a model that the user loaded.
func (t *Teacher) commitPaint(next lesson, step Step) error {
	if len(next.examples) > MaxExamples {
		return refuse("there are %d examples, which is the limit: delete one first", MaxExamples)
	}
	if len(next.examples) == 0 && len(t.now.examples) > 0 {
		next.UseTaught, next.Corrects, next.Taught = false, false, tuning{Threshold: 1}
	} else if t.options.ModelPath == "" && !slices.Equal(next.examples, t.now.examples) {
		next.UseTaught = true
	}
	return t.commit(next, step)
}
