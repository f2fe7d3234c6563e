package teach

import (
	"errors"
	"reflect"
	"slices"
	"strings"
)

const maxUndo = 100

// A lesson is all that the user has taught and set. It never changes.
type lesson struct {
	examples []*Example // the painted ones, by ID
	settings
}

func (l lesson) find(id string) (int, bool) {
	return slices.BinarySearchFunc(l.examples, id, func(e *Example, id string) int { return strings.Compare(e.ID, id) })
}

// with returns l with e in place of any other version of it.
func (l lesson) with(e *Example) lesson {
	i, found := l.find(e.ID)
	l.examples = slices.Clone(l.examples)
	if found {
		l.examples = slices.Delete(l.examples, i, i+1)
	}
	if e.painted() {
		l.examples = slices.Insert(l.examples, i, e)
	}
	return l
}

func (l lesson) equal(other lesson) bool {
	return slices.Equal(l.examples, other.examples) && reflect.DeepEqual(l.settings, other.settings)
}

// A Step describes a change that can be undone.
type Step struct {
	What    string // such as "a stroke"
	Example string // the ID of the one frame that it changes, if there is one

	// Follow, if set, keeps something outside the Teacher in line with the step.
	// It is called each time that the step is done or undone.
	Follow func(done bool) error
}

// An entry of the history is a step, and the lesson on its other side.
type entry struct {
	Step
	lesson lesson
}

// commit makes a step to the next lesson.
func (t *Teacher) commit(next lesson, step Step) error {
	before := t.now
	err := t.moveTo(next)
	if err == nil && step.Follow != nil {
		err = step.Follow(true)
	}
	if !before.equal(t.now) || step.Follow != nil { // after an error, a part may have been done
		t.undo, t.redo = append(t.undo, entry{step, before}), nil
		t.undo = slices.Delete(t.undo, 0, max(len(t.undo)-maxUndo, 0))
	}
	return err
}

// Undo takes back the last step, and returns it.
func (t *Teacher) Undo() (Step, error) { return t.retrace(&t.undo, &t.redo, "undo") }

// Redo makes the step that was last undone again, and returns it.
func (t *Teacher) Redo() (Step, error) { return t.retrace(&t.redo, &t.undo, "redo") }

func (t *Teacher) retrace(from, to *[]entry, verb string) (Step, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := len(*from) - 1
	if last < 0 {
		return Step{}, refuse("there is nothing to %s", verb)
	}
	e, before := (*from)[last], t.now
	if err := t.moveTo(e.lesson); err != nil {
		return Step{}, err
	}
	*from = slices.Delete(*from, last, last+1)
	*to = append(*to, entry{e.Step, before})
	if e.Follow != nil {
		return e.Step, e.Follow(to == &t.undo)
	}
	return e.Step, nil
}

// moveTo brings the folder and the models in line with another lesson.
// If an example cannot be saved, the lesson goes as far as the folder did.
func (t *Teacher) moveTo(next lesson) error {
	before := t.now
	t.revision++
	err := t.saveExamples(next)
	if err == nil {
		t.now.settings = next.settings
	}
	if before.equal(t.now) {
		return err
	}
	t.failure = t.saveSettings() // which is no reason to refuse a threshold
	if !slices.Equal(before.examples, t.now.examples) || before.Corrects != t.now.Corrects {
		t.retrain()
	}
	return errors.Join(err, t.tune())
}

// saveExamples gives t.now the examples of another lesson, each once it is on disk.
func (t *Teacher) saveExamples(next lesson) error {
	changed := slices.DeleteFunc(slices.Clone(next.examples), func(e *Example) bool { return slices.Contains(t.now.examples, e) })
	for _, e := range t.now.examples {
		if _, stays := next.find(e.ID); !stays {
			changed = append(changed, e.blank())
		}
	}
	for _, e := range changed {
		if err := t.folder.save(e); err != nil {
			return err
		}
		t.now = t.now.with(e)
		if !e.painted() {
			t.addDraft(e)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return t.folder.savePreprocessing(t.preprocessingOf(t.now.examples))
}
