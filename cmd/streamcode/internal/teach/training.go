package teach

import (
	"cmp"
	"context"
	"math"
	"slices"

	"streamcode/models"
	"streamcode/train"
)

// The bounds that make training take about a second beside a running stream.
const (
	trainingBlocks = 6000
	atomsPerClass  = 16
)

// retrain replaces any training under way by one on the present lesson.
func (t *Teacher) retrain() {
	if t.stopTraining != nil {
		t.stopTraining()
	}
	if len(t.now.examples) == 0 {
		t.stopTraining, t.trained = nil, nil
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	t.stopTraining = stop
	now, classes := t.now, t.classes()
	t.trainers.Go(func() {
		defer stop()
		m, err := t.learn(ctx, now, classes)
		t.mu.Lock()
		defer t.mu.Unlock()
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			t.trained = m
			err = t.tune()
		}
		t.stopTraining, t.failure = nil, cmp.Or(err, t.failure)
		t.revision++
	})
}

func (t *Teacher) learn(ctx context.Context, l lesson, classes []Class) (*models.Model, error) {
	data := dataset(classes, l.examples)
	data.Preprocessing = t.preprocessingOf(l.examples)
	o := t.options.Training
	if l.Corrects {
		o = train.Resume(t.options.Model)
		o.Seed, o.Find, o.Blocks = t.options.Training.Seed, t.options.Training.Find, trainingBlocks
		o.Preprocessing = data.Preprocessing
		return train.Correct(ctx, data, o)
	}
	o.Blocks, o.AtomsPerClass = trainingBlocks, atomsPerClass
	m, err := train.Train(ctx, data, o)
	if err != nil {
		return nil, err
	}
	m.Card.Description = "Taught by painting in streamcode serve."
	return m, nil
}

// preprocessingOf returns what the examples have been through. Where they are whole
// frames of a video that is above the size limit, pictures must stay whole too.
func (t *Teacher) preprocessingOf(examples []*Example) models.Preprocessing {
	p := t.exampleScale
	limit := int(math.Ceil(float64(p.MaxSide) * cmp.Or(p.Scale, 1)))
	isAbove := func(e *Example) bool { return max(e.Grid.Width, e.Grid.Height) > limit }
	if !p.ReducesVideo && slices.ContainsFunc(examples, isAbove) {
		p.MaxSide = 0
	}
	return p
}
