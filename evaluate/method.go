package evaluate

import (
	"context"
	"time"

	"gonum.org/v1/gonum/stat"

	"streamcode/pipeline"
	"streamcode/train"
)

// A Method is a way to learn a labeller. It always answers with a class.
type Method struct {
	Name  string
	Train func(ctx context.Context, data train.Dataset, seed uint64) (pipeline.Processor, error)
}

// PresetMethod returns the method that trains a model with the given options.
func PresetMethod(o train.Options) Method {
	return Method{o.Name, func(ctx context.Context, data train.Dataset, seed uint64) (pipeline.Processor, error) {
		o := o
		o.Seed = seed
		m, err := train.Train(ctx, data, o)
		if err != nil {
			return nil, err
		}
		return pipeline.NewLabeller(m, pipeline.Options{Threshold: pipeline.NoUnknown, Find: o.Find})
	}}
}

// Run trains and scores a method on each split in turn, calling done after each.
func (m Method) Run(ctx context.Context, splits []Split, seed uint64, skipped func(train.Item, error), done func()) (*Report, error) {
	classes := splits[0].Train.Classes
	total := newScore(classes)
	var accuracies []float64
	var training, testing time.Duration
	for i, split := range splits {
		start := time.Now()
		p, err := m.Train(ctx, split.Train, seed+uint64(i))
		if err != nil {
			return nil, err
		}
		trained := time.Now()
		score, err := Measure(ctx, p, classes, split.Test, skipped)
		if err != nil {
			return nil, err
		}
		training, testing = training+trained.Sub(start), testing+time.Since(trained)
		total.Pictures.Add(score.Pictures)
		total.Blocks.Add(score.Blocks)
		accuracies = append(accuracies, 100*score.Pictures.Accuracy())
		done()
	}
	r := NewReport(m.Name, total)
	r.Splits = len(splits)
	r.TrainSeconds, r.TestSeconds = round(training.Seconds()/float64(r.Splits)), round(testing.Seconds()/float64(r.Splits))
	if r.Splits > 1 {
		r.Spread = round(stat.StdDev(accuracies, nil))
	}
	return r, nil
}
