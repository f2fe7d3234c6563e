// Package teach changes a running model as its user paints frozen frames, sets
// thresholds and reviews defects.
//
// A [Teacher] has two models, and either labels the stream: the one that was
// loaded, and one that is taught from the paint, alone or as a correction of the
// first. Both follow from a lesson, which holds all that the user has done. Each
// change makes a new lesson and saves it in a [Folder], so that undoing a change
// and restarting the program both come down to returning to a lesson.
package teach

import (
	"cmp"
	"context"
	"image"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"streamcode/internal/palette"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/train"
)

// Options configure a Teacher.
type Options struct {
	Model     *models.Model // the loaded one
	ModelPath string        // "" for the embedded model
	Threshold float64       // of the loaded model
	Training  train.Options // its Find serves both models

	Preprocessing models.Preprocessing // of the sources, for the loaded model
}

// A Teacher is a pipeline.Processor whose model changes as it is taught.
// It is safe for concurrent use, and labelling never waits for teaching.
type Teacher struct {
	options      Options
	fingerprint  string               // of the loaded model
	exampleScale models.Preprocessing // how the examples have been resized
	inUse        atomic.Pointer[Labeller]
	trainers     sync.WaitGroup

	mu             sync.Mutex
	folder         *Folder
	now            lesson
	undo, redo     []entry
	drafts         []*Example // the latest frames without paint
	revision       int64
	trained        *models.Model // from the paint; nil without any
	loaded, taught *Labeller
	stopTraining   context.CancelFunc
	failure        error // of the last training, or of saving the settings
}

// New reads the lesson in a folder. It goes on with the model that was last in
// use there, unless the caller has loaded another since.
func New(ctx context.Context, folder *Folder, o Options) (t *Teacher, err error) {
	t = &Teacher{options: o, folder: folder, revision: time.Now().UnixMicro()}
	if t.fingerprint, err = o.Model.Fingerprint(); err != nil {
		return nil, err
	}
	if t.now.examples, err = folder.load(ctx); err != nil {
		return nil, err
	}
	last, byPath := t.loadSettings()
	last.UseTaught = last.UseTaught && len(t.now.examples) > 0
	t.now.settings = last
	if byPath { // or a later model of that name would pass for this one
		t.failure = t.saveSettings()
	}

	stored, err := models.ReadPreprocessing(folder.Path)
	if err != nil {
		return nil, err
	}
	t.exampleScale = o.Preprocessing
	t.exampleScale.Crop = image.Rectangle{}
	if stored != nil && len(t.now.examples) > 0 {
		t.exampleScale = *stored
	}

	if t.now.UseTaught {
		if t.trained, err = t.learn(ctx, t.now, t.classes()); err != nil {
			return nil, err
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.tune(); err != nil {
		return nil, err
	}
	if !t.now.UseTaught { // the stream need not wait for a model that it does not use
		t.retrain()
	}
	return t, nil
}

// Close stops any training. The lesson is on disk already.
func (t *Teacher) Close() {
	t.mu.Lock()
	if t.stopTraining != nil {
		t.stopTraining()
	}
	t.mu.Unlock()
	t.trainers.Wait()
}

// Preprocessing returns what is done to the sources' frames, if that is the same for both models.
func (t *Teacher) Preprocessing() models.Preprocessing {
	p := t.exampleScale
	p.Crop = t.options.Preprocessing.Crop
	if p != t.options.Preprocessing {
		return models.Preprocessing{}
	}
	return p
}

// Labeller returns the labeller in use.
func (t *Teacher) Labeller() *Labeller { return t.inUse.Load() }

// Preview returns the labeller that shows what the paint does, even if it is not in use.
func (t *Teacher) Preview() *Labeller {
	t.mu.Lock()
	defer t.mu.Unlock()
	return cmp.Or(t.taught, t.loaded)
}

// Process implements pipeline.Processor.
func (t *Teacher) Process(r *pipeline.Result, f *pipeline.Frame) error {
	return t.Labeller().Process(r, f)
}

// Use chooses between the taught model and the loaded one, as one step.
func (t *Teacher) Use(taught bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if taught && len(t.now.examples) == 0 {
		return refuse("nothing has been taught yet")
	}
	next := t.now
	next.UseTaught = taught
	return t.commit(next, Step{What: "switching models"})
}

func (t *Teacher) classes() []Class { return classesOf(t.now.examples, t.folder.names) }

// colours returns that of each name in the folder. As names are only ever added, it stays the same.
func (t *Teacher) colours() map[string]string {
	names := t.folder.names
	if t.now.Corrects {
		names = slices.Concat(t.options.Model.Classes, slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.Contains(t.options.Model.Classes, name)
		}))
	}
	return coloursOf(names)
}

func coloursOf(names []string) map[string]string {
	colours := map[string]string{}
	for i, colour := range palette.Of(names) {
		colours[names[i]] = palette.Hex(colour)
	}
	return colours
}

// Status is how teaching stands.
type Status struct {
	Loaded    string  `json:"loaded"` // the loaded model's file name, or "" for the embedded one
	Taught    bool    `json:"taught"` // the taught model is in use
	Threshold float64 `json:"threshold"`
	Training  bool    `json:"training"`
	Error     string  `json:"error,omitempty"`
	Detector  bool    `json:"detector"` // the model in use is one
	Corrects  bool    `json:"corrects"` // the taught model continues from the loaded one

	Folder   string            `json:"folder"`
	Classes  []Class           `json:"classes"`
	Colours  map[string]string `json:"colours"`
	Examples []string          `json:"examples"`
	CanUndo  bool              `json:"can_undo"`
	CanRedo  bool              `json:"can_redo"`
	Revision int64             `json:"revision"` // differs after each change of the lesson or the models, and in each run
}

// Status returns how teaching stands.
func (t *Teacher) Status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	l := t.Labeller()
	s := Status{
		Taught: l == t.taught, Threshold: l.tuning.Threshold, Training: t.stopTraining != nil,
		Detector: models.IsDetector(l.Model().Classes), Corrects: t.now.Corrects,
		Folder: t.folder.Path, Classes: t.classes(), Colours: t.colours(), Examples: []string{},
		CanUndo: len(t.undo) > 0, CanRedo: len(t.redo) > 0, Revision: t.revision,
	}
	_, s.Loaded = filepath.Split(t.options.ModelPath)
	if t.failure != nil {
		s.Error = t.failure.Error()
	}
	for _, e := range slices.Backward(t.now.examples) {
		s.Examples = append(s.Examples, e.ID)
	}
	return s
}
