package evaluate

import (
	"context"
	"slices"

	"streamcode/evaluate/internal/baseline"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/points"
	"streamcode/train"
)

// PointMethods returns the paper's baselines and the presets, for points.
// Their scores count each point as a picture of one block.
func PointMethods(recipe Recipe) (methods []Method[*points.Set]) {
	for _, b := range baseline.Methods {
		methods = append(methods, Method[*points.Set]{b.Name, func(ctx context.Context, learn *points.Set, seed uint64) (Tester[*points.Set], error) {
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
	for _, preset := range slices.Backward(train.Presets) {
		methods = append(methods, Method[*points.Set]{preset.Name, func(ctx context.Context, learn *points.Set, seed uint64) (Tester[*points.Set], error) {
			o := recipe(preset)
			o.Seed = seed
			m, err := train.Points(ctx, learn, o)
			return func(test *points.Set) (*Score, error) { return MeasurePoints(ctx, m, pipeline.NoUnknown, test) }, err
		}})
	}
	return methods
}

// ComparePoints trains and scores each method on the same splits of set.
func ComparePoints(ctx context.Context, methods []Method[*points.Set], set *points.Set, p Plan) ([]*Report, error) {
	groups, err := groupByClass(set.Classes, set.Labels)
	if err != nil {
		return nil, err
	}
	return compare(ctx, methods, set.Classes, groups, set.Select, p)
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
	return score, labeller.Label(ctx, set.Values, func(a *points.Answer) error {
		score.countPoint(truth[set.Labels[a.Index]], column(pipeline.Label(a.Class), len(m.Classes)))
		return nil
	})
}

func (s *Score) countPoint(class, answer int) {
	s.Pictures[class][answer]++
	s.Blocks[class][answer]++
}
