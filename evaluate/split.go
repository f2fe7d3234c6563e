package evaluate

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Plan says how labelled items are split. Each class is divided evenly.
type Plan struct {
	// Each repeat is one split into random halves or, if Folds is above 1, that
	// many in which every item tests once.
	Repeats, Folds int
	Seed           uint64

	// Progress, if set, hears how many trainings are done, before each.
	Progress func(stage string, done, total int)
}

// A split lists the items that train and those that test.
type split struct{ train, test []int }

var errTooFew = errors.New("too few items to split")

// groupByClass returns the items of each class.
func groupByClass(classes []string, labels []int) ([][]int, error) {
	byClass := make([][]int, len(classes))
	for i, class := range labels {
		byClass[class] = append(byClass[class], i)
	}
	for class, items := range byClass {
		if len(items) < 2 {
			return nil, fmt.Errorf("the class %q has %w", classes[class], errTooFew)
		}
	}
	return byClass, nil
}

// splits divides each group of items evenly.
func (p Plan) splits(groups [][]int) ([]split, error) {
	if n := len(slices.Concat(groups...)); p.Folds > n {
		return nil, fmt.Errorf("%d folds are more than the %d items", p.Folds, n)
	}
	var splits []split
	rng := rand.New(rand.NewPCG(p.Seed, 0))
	for range max(p.Repeats, 1) {
		var order []int
		for _, items := range groups {
			rng.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
			order = append(order, items...)
		}
		for fold := range max(p.Folds, 1) {
			var s split
			for i, item := range order {
				if i%max(p.Folds, 2) == fold {
					s.test = append(s.test, item)
				} else {
					s.train = append(s.train, item)
				}
			}
			splits = append(splits, s)
		}
	}
	return splits, nil
}
