package evaluate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"streamcode/train"
)

// A Method is a way to learn from labelled data. It always answers with a class.
type Method[Data any] struct {
	Name  string
	Train func(ctx context.Context, learn Data, seed uint64) (Tester[Data], error)
}

// A Tester scores what a method has learned.
type Tester[Data any] func(test Data) (*Score, error)

// A Recipe returns the options with which a preset is trained.
type Recipe func(train.Preset) train.Options

// Choose returns the methods that a list with commas names, or all of them for "all".
func Choose[Data any](all []Method[Data], list string) ([]Method[Data], error) {
	if list == "all" {
		return all, nil
	}
	var names []string
	for _, m := range all {
		names = append(names, m.Name)
	}
	var chosen []Method[Data]
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no method %q; choose from %s, or all", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// compare trains and scores each method on each split. part returns the given items.
func compare[Data any](ctx context.Context, methods []Method[Data], classes []string, groups [][]int, part func([]int) Data, p Plan) ([]*Report, error) {
	splits, err := p.splits(groups)
	if err != nil {
		return nil, err
	}
	var reports []*Report
	for k, m := range methods {
		total := newScore(classes)
		var accuracies []float64
		var training, testing time.Duration
		for i, s := range splits {
			if p.Progress != nil {
				p.Progress("evaluating", k*len(splits)+i, len(methods)*len(splits))
			}
			start := time.Now()
			test, err := m.Train(ctx, part(s.train), p.Seed+uint64(i))
			if err != nil {
				return nil, err
			}
			trained := time.Now()
			score, err := test(part(s.test))
			if err != nil {
				return nil, err
			}
			training += trained.Sub(start)
			testing += time.Since(trained)
			total.add(score)
			headline := score.Pictures.Accuracy()
			if score.Scenes != nil {
				headline = score.Pixels.MeanIoU()
			}
			accuracies = append(accuracies, 100*headline)
		}
		n := time.Duration(len(splits))
		r := NewReport(m.Name, total, testing/n)
		r.Splits, r.TrainSeconds = len(splits), round((training / n).Seconds())
		if r.Splits > 1 {
			r.Spread = round(stat.StdDev(accuracies, nil))
		}
		reports = append(reports, r)
	}
	return reports, nil
}
