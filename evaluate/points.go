package evaluate

import (
	"context"

	"streamcode/internal/baseline"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/points"
	"streamcode/train"
)

// A PointMethod is a way to learn from labelled points. Its scores count each
// point as a picture of one block.
type PointMethod struct {
	Name  string
	Train func(ctx context.Context, learn *points.Set, seed uint64) (Tester[*points.Set], error)
}

// PresetPointMethod returns the method that trains a model with the given options.
func PresetPointMethod(o train.Options) PointMethod {
	return PointMethod{o.Name, func(ctx context.Context, learn *points.Set, seed uint64) (Tester[*points.Set], error) {
		o := o
		o.Seed = seed
		m, err := train.Points(ctx, learn, o)
		return func(test *points.Set) (*Score, error) { return MeasurePoints(ctx, m, pipeline.NoUnknown, test) }, err
	}}
}

// BaselinePointMethods returns the paper's baselines.
func BaselinePointMethods() (methods []PointMethod) {
	for _, b := range baseline.Methods {
		methods = append(methods, PointMethod{b.Name, func(ctx context.Context, learn *points.Set, seed uint64) (Tester[*points.Set], error) {
			predict, err := b.Fit(ctx, baseline.Points{
				Manifold: models.ManifoldOf(learn.Spec), Values: learn.Values, Labels: learn.Labels, Classes: len(learn.Classes),
			}, seed)
			return func(test *points.Set) (*Score, error) {
				answers, size := make([]int, test.Len()), test.Spec.PointLen()
				err := parallel.Split(ctx, test.Len(), func(_, from, to int) { copy(answers[from:], predict(test.Values[from*size:to*size])) })
				score := newScore(test.Classes)
				for i, answer := range answers {
					score.countPoint(test.Labels[i], answer)
				}
				return score, err
			}, err
		}})
	}
	return methods
}

// Run trains and scores a method on each division of set in turn, calling done after each.
func (m PointMethod) Run(ctx context.Context, set *points.Set, divisions []Division, seed uint64, done func()) (*Report, error) {
	return runSplits(m.Name, set.Classes, len(divisions), done, func(i int) (*points.Set, Tester[*points.Set], error) {
		test, err := m.Train(ctx, set.Select(divisions[i].Train), seed+uint64(i))
		return set.Select(divisions[i].Test), test, err
	})
}

// MeasurePoints scores a model of points, as Measure does one of pictures.
func MeasurePoints(ctx context.Context, m *models.Model, threshold float64, set *points.Set) (*Score, error) {
	score, truth, err := scoreFor(m.Classes, set.Classes)
	if err != nil {
		return nil, err
	}
	labeller, err := points.NewLabeller(m, threshold)
	if err != nil {
		return nil, err
	}
	return score, labeller.Run(ctx, "the test data", set.Values, pipeline.SinkFunc(func(f *pipeline.Frame, r *pipeline.Result) error {
		score.countPoint(truth[set.Labels[f.Index]], column(r.Label, len(m.Classes)))
		return nil
	}))
}

func (s *Score) countPoint(class, answer int) {
	s.Pictures[class][answer]++
	s.Blocks[class][answer]++
}
