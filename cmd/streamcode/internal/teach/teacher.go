// Package teach retrains a running model from blocks painted on frozen frames.
//
// A model does not hold the pictures that it learned from, so it cannot be added
// to. A Teacher therefore has two: the one that was loaded, and one taught from
// the examples alone. Either of them labels the stream.
package teach

import (
	"cmp"
	"context"
	"encoding/json"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/train"
)

// The bounds that make training take about a second beside a running stream.
const (
	trainingBlocks = 6000
	atomsPerClass  = 16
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
	exampleScale models.Preprocessing // how the examples have been resized
	labeller     atomic.Pointer[Labeller]
	trainers     sync.WaitGroup

	mu             sync.Mutex
	folder         *Folder
	examples       []Example   // by ID
	undo           [][]Example // for each step, what it replaced
	loaded, taught *Labeller   // taught is nil without examples
	stopTraining   context.CancelFunc
	failure        error // of the last training
}

// A Labeller is a pipeline.Labeller that tells its threshold.
type Labeller struct {
	*pipeline.Labeller
	Threshold float64
}

// choices are the settings that outlast the program, beside the examples.
type choices struct {
	ModelPath string  `json:"loaded_model"`
	Taught    bool    `json:"use_taught"`
	Threshold float64 `json:"taught_threshold"`
}

func (t *Teacher) choicesPath() string { return filepath.Join(t.folder.Path, "serve.json") }

// New reads the examples in a folder and learns them. It goes on with the model
// that was last in use there, unless the caller has loaded another file since.
func New(ctx context.Context, folder *Folder, o Options) (t *Teacher, err error) {
	o.Training.Blocks, o.Training.AtomsPerClass = trainingBlocks, atomsPerClass
	t = &Teacher{options: o, folder: folder}
	if t.loaded, err = t.newLabeller(o.Model, o.Preprocessing, o.Threshold); err != nil {
		return nil, err
	}
	if t.examples, err = folder.load(ctx); err != nil {
		return nil, err
	}
	t.exampleScale = o.Preprocessing
	t.exampleScale.Crop = image.Rectangle{}
	if stored, err := models.ReadPreprocessing(folder.Path); err != nil {
		return nil, err
	} else if stored != nil && len(t.examples) > 0 {
		t.exampleScale = *stored
	}
	last := choices{Taught: true, Threshold: 1}
	if data, err := os.ReadFile(t.choicesPath()); err == nil {
		if err := json.Unmarshal(data, &last); err != nil {
			folder.Skipped(t.choicesPath(), err)
		}
	}
	if checkThreshold(last.Threshold) != nil {
		last.Threshold = 1
	}
	if t.taught, err = t.learn(ctx, t.classes(), t.paintedExamples(), last.Threshold); err != nil {
		return nil, err
	}
	if last.ModelPath != o.ModelPath {
		last.Taught = o.ModelPath == ""
	}
	t.use(last.Taught)
	return t, nil
}

// Close stops any training. The examples are on disk already.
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
func (t *Teacher) Labeller() *Labeller { return t.labeller.Load() }

// Process implements pipeline.Processor.
func (t *Teacher) Process(r *pipeline.Result, f *pipeline.Frame) error {
	return t.Labeller().Process(r, f)
}

// Use chooses between the taught model and the loaded one.
func (t *Teacher) Use(taught bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if taught && t.taught == nil {
		return refuse("nothing has been taught yet")
	}
	t.use(taught)
	return t.remember()
}

func (t *Teacher) use(taught bool) {
	if taught && t.taught != nil {
		t.labeller.Store(t.taught)
	} else {
		t.labeller.Store(t.loaded)
	}
}

func (t *Teacher) remember() error {
	if t.taught == nil {
		return nil
	}
	data, err := json.Marshal(choices{t.options.ModelPath, t.Labeller() == t.taught, t.taught.Threshold})
	if err != nil {
		return err
	}
	return writeFile(t.choicesPath(), append(data, '\n'))
}

func (t *Teacher) newLabeller(m *models.Model, p models.Preprocessing, threshold float64) (*Labeller, error) {
	p.Crop = t.options.Preprocessing.Crop
	l, err := pipeline.NewLabeller(m, pipeline.Options{Threshold: threshold, Preprocessing: &p, Find: t.options.Training.Find})
	if err != nil {
		return nil, err
	}
	return &Labeller{l, threshold}, nil
}

// retrain replaces any training under way by one on the present examples.
func (t *Teacher) retrain() {
	if t.stopTraining != nil {
		t.stopTraining()
	}
	ctx, stop := context.WithCancel(context.Background())
	t.stopTraining = stop
	classes, examples := t.classes(), t.paintedExamples()
	t.trainers.Go(func() {
		defer stop()
		taught, err := t.learn(ctx, classes, examples, 1)
		t.mu.Lock()
		defer t.mu.Unlock()
		if ctx.Err() != nil {
			return
		}
		t.stopTraining, t.failure = nil, err
		if err == nil {
			t.taught = taught
			t.use(true)
			t.failure = t.remember()
		}
	})
}

// learn returns nil if there is nothing to learn.
func (t *Teacher) learn(ctx context.Context, classes []Class, examples []Example, threshold float64) (*Labeller, error) {
	if len(examples) == 0 {
		return nil, nil
	}
	data := dataset(classes, examples)
	data.Preprocessing = t.preprocessingOf(examples)
	m, err := train.Train(ctx, data, t.options.Training)
	if err != nil {
		return nil, err
	}
	m.Card.Description = "Taught by painting in streamcode serve."
	return t.newLabeller(m, m.Preprocessing, threshold)
}

// preprocessingOf returns what the examples have been through. Where they are whole
// frames of a video that is above the size limit, pictures must stay whole too.
func (t *Teacher) preprocessingOf(examples []Example) models.Preprocessing {
	p := t.exampleScale
	limit := int(math.Ceil(float64(p.MaxSide) * cmp.Or(p.Scale, 1)))
	if !p.ReducesVideo && slices.ContainsFunc(examples, func(e Example) bool { return max(e.Image.Width, e.Image.Height) > limit }) {
		p.MaxSide = 0
	}
	return p
}

// A Class is a name with the number of blocks painted so.
type Class struct {
	Name   string `json:"name"`
	Blocks int    `json:"blocks"`
}

// classes lists what is painted, in the order of first use.
func (t *Teacher) classes() []Class {
	counts := map[string]int{}
	for _, e := range t.examples {
		for _, class := range e.Labels {
			if class != "" {
				counts[class]++
			}
		}
	}
	classes := []Class{}
	for _, name := range t.folder.names {
		if counts[name] > 0 {
			classes = append(classes, Class{name, counts[name]})
			delete(counts, name)
		}
	}
	return classes
}

// Status is how teaching stands.
type Status struct {
	Loaded    string   `json:"loaded"` // the loaded model's file name, or "" for the embedded one
	Taught    bool     `json:"taught"` // the taught model is in use
	Threshold float64  `json:"threshold"`
	Training  bool     `json:"training"`
	Error     string   `json:"error,omitempty"`
	Folder    string   `json:"folder"`
	Classes   []Class  `json:"classes"`
	Examples  []string `json:"examples"`
	CanUndo   bool     `json:"can_undo"`
}

// Status returns how teaching stands.
func (t *Teacher) Status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := Status{
		Taught: t.Labeller() == t.taught, Threshold: t.Labeller().Threshold, Training: t.stopTraining != nil,
		Folder: t.folder.Path, Classes: t.classes(), Examples: []string{}, CanUndo: len(t.undo) > 0,
	}
	_, s.Loaded = filepath.Split(t.options.ModelPath)
	if t.failure != nil {
		s.Error = t.failure.Error()
	}
	for _, e := range slices.Backward(t.paintedExamples()) {
		s.Examples = append(s.Examples, e.ID)
	}
	return s
}
