package teach

import (
	"fmt"
	"reflect"

	"streamcode/models"
	"streamcode/pipeline"
)

// A Labeller is a pipeline.Labeller of a model with the user's threshold and reviews.
type Labeller struct {
	*pipeline.Labeller
	Colours map[string]string // of its classes, as CSS writes them
	Base    *models.Model     // as it was loaded or trained

	tuning tuning
}

// Export returns a copy of the model whose own threshold is l's.
// Never saying unknown is a way to run a model, and is not kept.
func (l *Labeller) Export() *models.Model {
	if l.tuning.Threshold < pipeline.NoUnknown {
		return l.Model().WithThreshold(l.tuning.Threshold)
	}
	return l.Model().WithThreshold(1)
}

// tune brings the labellers in line with the settings and the latest training.
func (t *Teacher) tune() error {
	loaded, err := t.tuned(t.loaded, t.options.Model, t.options.Preprocessing, t.now.Loaded, coloursOf(t.options.Model.Classes))
	var taught *Labeller
	if err == nil && t.trained != nil {
		taught, err = t.tuned(t.taught, t.trained, t.trained.Preprocessing, t.now.Taught, t.colours())
	}
	if err != nil {
		return err
	}
	t.loaded, t.taught = loaded, taught
	if t.now.UseTaught && taught != nil {
		t.inUse.Store(taught)
	} else {
		t.inUse.Store(loaded)
	}
	return nil
}

// tuned returns a labeller of m, which is the old one if that will do.
func (t *Teacher) tuned(old *Labeller, m *models.Model, p models.Preprocessing, wanted tuning, colours map[string]string) (*Labeller, error) {
	if old != nil && old.Base == m && reflect.DeepEqual(old.tuning, wanted) {
		return old, nil
	}
	p.Crop = t.options.Preprocessing.Crop
	l, err := pipeline.NewLabeller(m.WithReviews(wanted.Reviews), pipeline.Options{
		Threshold: wanted.Threshold, Preprocessing: &p, Find: t.options.Training.Find, Masks: true, Appearances: true,
	})
	if err != nil {
		return nil, err
	}
	return &Labeller{Labeller: l, Colours: colours, Base: m, tuning: wanted}, nil
}

// retune changes the tuning of l, which must still be in use, as one step.
func (t *Teacher) retune(l *Labeller, wanted tuning, step Step) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	next := t.now
	switch {
	case l != t.Labeller():
		return refuse("the model changed meanwhile: try again")
	case l == t.taught:
		next.Taught = wanted
	default:
		next.Loaded = wanted
	}
	return t.commit(next, step)
}

// The range of a threshold that is set while teaching.
const minThreshold, maxThreshold = 0.01, 1000.0

func checkThreshold(threshold float64) error {
	if !(threshold >= minThreshold && threshold <= maxThreshold) {
		return refuse("the threshold is %g to %g, not %g", minThreshold, maxThreshold, threshold)
	}
	return nil
}

// SetThreshold sets the threshold of l, the labeller in use.
func (t *Teacher) SetThreshold(l *Labeller, threshold float64) error {
	if err := checkThreshold(threshold); err != nil {
		return err
	}
	return t.retune(l, tuning{threshold, l.tuning.Reviews}, Step{What: fmt.Sprintf("the threshold of %.2f", threshold)})
}

// SetReviews gives l, the labeller in use, the reviews of a model that it has learned.
func (t *Teacher) SetReviews(l *Labeller, learned *models.Model, step Step) error {
	return t.retune(l, tuning{l.tuning.Threshold, learned.Reviews()}, step)
}
