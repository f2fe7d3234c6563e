package points

import (
	"context"
	"fmt"
	"slices"

	"streamcode/internal/parallel"
	"streamcode/models"
)

// A Labeller codes and labels points with a model that was trained on points.
type Labeller struct {
	model     *models.Model
	predictor *models.Predictor
	threshold float64
}

// NewLabeller prepares to label with m. A point whose novelty exceeds the
// threshold is unknown: 1 is the model's own, and pipeline.NoUnknown forces the best class.
func NewLabeller(m *models.Model, threshold float64) (*Labeller, error) {
	predictor, err := models.NewPredictor(m)
	return &Labeller{model: m, predictor: predictor, threshold: threshold}, err
}

// An Answer is what a model makes of one point.
type Answer struct {
	Index int
	Point []float32
	models.Judgement
	Prediction models.Prediction // of one block
}

// Label labels points, which lie end to end, on all cores. It hands each answer
// in turn to use, which must not keep it, and stops at the first error.
func (l *Labeller) Label(ctx context.Context, points []float32, use func(*Answer) error) error {
	const runLen = 32 // the points that one core codes at a time
	size := l.model.Descriptor[0].PointLen()
	var predictions [parallel.Parts]models.Prediction
	var a Answer
	for batch := range slices.Chunk(points, len(predictions)*runLen*size) {
		runs := slices.Collect(slices.Chunk(batch, runLen*size))
		err := parallel.For(ctx, len(runs), func(i int) error {
			l.predictor.Predict(&predictions[i], runs[i])
			return nil
		})
		if err != nil {
			return err
		}
		for i := range len(batch) / size {
			run, k := &predictions[i/runLen], i%runLen
			a.Point = batch[i*size:][:size]
			a.Prediction = models.Prediction{Blocks: run.Blocks[k : k+1], Codes: run.Codes.Only(k)}
			if a.Judgement, err = l.model.Judge(a.Prediction.Blocks, l.threshold); err != nil {
				return fmt.Errorf("the item at index %d is too far from the model's to be coded: are its units the same?", a.Index)
			}
			if err := use(&a); err != nil {
				return err
			}
			a.Index++
		}
	}
	return nil
}
