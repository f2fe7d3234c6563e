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
	return runSplits(m.Name, classes, len(splits), done, func(i int) (train.Dataset, Tester[train.Dataset], error) {
		p, err := m.Train(ctx, splits[i].Train, seed+uint64(i))
		return splits[i].Test, func(test train.Dataset) (*Score, error) { return Measure(ctx, p, classes, test, skipped) }, err
	})
}

// A Tester scores what a method has learned.
type Tester[Data any] func(test Data) (*Score, error)

// runSplits sums up a method's scores and times. learn trains on a split, and returns the split's test data too.
func runSplits[Data any](name string, classes []string, splits int, done func(), learn func(split int) (Data, Tester[Data], error)) (*Report, error) {
	total := newScore(classes)
	var accuracies []float64
	var training, testing time.Duration
	for i := range splits {
		start := time.Now()
		data, test, err := learn(i)
		if err != nil {
			return nil, err
		}
		trained := time.Now()
		score, err := test(data)
		if err != nil {
			return nil, err
		}
		training, testing = training+trained.Sub(start), testing+time.Since(trained)
		total.Pictures.Add(score.Pictures)
		total.Blocks.Add(score.Blocks)
		accuracies = append(accuracies, 100*score.Pictures.Accuracy())
		done()
	}
	r := NewReport(name, total)
	r.Splits = splits
	r.TrainSeconds, r.TestSeconds = round(training.Seconds()/float64(r.Splits)), round(testing.Seconds()/float64(r.Splits))
	if r.Splits > 1 {
		r.Spread = round(stat.StdDev(accuracies, nil))
	}
	return r, nil
}
