package teach

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"streamcode/models"
	"streamcode/plugins"
)

// Limits on teaching.
const (
	MaxExamples = 200 // all of them stay in memory
	MaxClasses  = unlabelled
	MaxName     = 64 // characters in a class's name
	maxUndo     = 100
	maxDrafts   = 4 // frozen frames with nothing painted on them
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
	case class == "-", class != strings.TrimSpace(class), strings.ContainsFunc(class, unicode.IsControl), strings.ContainsRune(class, '\uFEFF'):
		return refuse("%q cannot name a class: it is a lone dash, or has a control character or a space at an end", class)
	}
	if err := models.ValidateClasses([]string{class}); err != nil {
		return RefusalError{err}
	}
	return nil
}

// Freeze keeps img, which must not change, to be painted on. It returns the example's ID.
func (t *Teacher) Freeze(img plugins.Image) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	drafts := 0
	for i, e := range slices.Backward(t.examples) {
		if !e.painted() {
			drafts++
			if drafts >= maxDrafts {
				t.examples = slices.Delete(t.examples, i, i+1)
			}
		}
	}
	for at := time.Now().UTC(); ; at = at.Add(time.Millisecond) {
		id := strings.Replace(at.Format("20060102-150405.000"), ".", "-", 1)
		if i, taken := t.find(id); !taken {
			t.examples = slices.Insert(t.examples, i, Example{id, img, make([]string, img.Grid().Len())})
			return id
		}
	}
}

func (t *Teacher) find(id string) (int, bool) {
	return slices.BinarySearchFunc(t.examples, id, func(e Example, id string) int { return strings.Compare(e.ID, id) })
}

// Example returns the example with an ID.
func (t *Teacher) Example(id string) (Example, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.example(id)
}

func (t *Teacher) example(id string) (Example, error) {
	if i, ok := t.find(id); ok {
		return t.examples[i], nil
	}
	return Example{}, ErrNoExample
}

// A Stroke gives blocks a class. The class "" erases them.
type Stroke struct {
	Class  string `json:"class"`
	Blocks []int  `json:"blocks"`
}

// Paint applies strokes to an example as one step. Like every edit, it is on
// disk when it returns, and the model follows shortly.
func (t *Teacher) Paint(id string, strokes ...Stroke) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e, err := t.example(id)
	if err != nil {
		return err
	}
	if !e.painted() && len(t.paintedExamples()) >= MaxExamples {
		return refuse("there are %d examples, which is the limit: delete one first", MaxExamples)
	}
	e.Labels = slices.Clone(e.Labels)
	for _, s := range strokes {
		if err := checkName(s.Class); s.Class != "" && err != nil {
			return err
		}
		for _, block := range s.Blocks {
			if block < 0 || block >= len(e.Labels) {
				return refuse("the frame has blocks 0 to %d, and no block %d", len(e.Labels)-1, block)
			}
			e.Labels[block] = s.Class
		}
	}
	return t.edit([]Example{e})
}

// Forget erases a class from every example, as one step.
func (t *Teacher) Forget(class string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	examples := t.paintedExamples()
	for i := range examples {
		labels := slices.Clone(examples[i].Labels)
		for block := range labels {
			if labels[block] == class {
				labels[block] = ""
			}
		}
		examples[i].Labels = labels
	}
	return t.edit(examples)
}

// Undo takes back the last step.
func (t *Teacher) Undo() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := len(t.undo) - 1
	if last < 0 {
		return refuse("there is nothing to undo")
	}
	_, err := t.replace(t.undo[last])
	if err == nil {
		t.undo = slices.Delete(t.undo, last, last+1)
	}
	return err
}

func (t *Teacher) edit(examples []Example) error {
	before, err := t.replace(examples)
	if len(before) > 0 {
		t.undo = append(t.undo, before)
		t.undo = slices.Delete(t.undo, 0, max(len(t.undo)-maxUndo, 0))
	}
	return err
}

// replace stores new versions of examples, and returns the old ones of those that it changed.
func (t *Teacher) replace(examples []Example) (before []Example, err error) {
	for _, e := range examples {
		i, ok := t.find(e.ID)
		if !ok { // it expired after all its paint was erased
			t.examples = slices.Insert(t.examples, i, Example{e.ID, e.Image, make([]string, len(e.Labels))})
		}
		if slices.Equal(t.examples[i].Labels, e.Labels) {
			continue
		}
		if err = t.folder.save(&e); err != nil {
			break
		}
		before, t.examples[i] = append(before, t.examples[i]), e
	}
	if len(before) > 0 {
		err = errors.Join(err, t.folder.savePreprocessing(t.preprocessingOf(t.paintedExamples())))
		t.retrain()
	}
	return before, err
}

func (t *Teacher) paintedExamples() []Example {
	return slices.DeleteFunc(slices.Clone(t.examples), func(e Example) bool { return !e.painted() })
}
