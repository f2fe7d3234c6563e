package sample

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"streamcode/models"
	"streamcode/points"
)

// OfPoints returns a sample of at most budget labelled points. Each is a crop of its own,
// and a class counts as one item, of which the points are the parts.
func OfPoints(set *points.Set, budget int, seed uint64) (*Sample, error) {
	if len(set.Labels) != set.Len() {
		return nil, errors.New("every point needs a label")
	}
	s := newSample(models.NewDescriptor(set.Spec), set.Classes, models.OnPoints)
	byClass := make([][]int, len(set.Classes))
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(set.Len()) {
		byClass[set.Labels[i]] = append(byClass[set.Labels[i]], i)
	}
	size := set.Spec.PointLen()
	budget = min(budget, maxNumbers/size)
	share := classShare(byClass, budget)
	s.Points = make([]float32, 0, min(budget, set.Len())*size)
	for class, members := range byClass {
		if len(members) == 0 {
			return nil, fmt.Errorf("the class %q has no point", set.Classes[class])
		}
		s.Pictures[class] = min(len(members), share)
		for k, i := range members[:s.Pictures[class]] {
			s.Add(set.Values[i*size:][:size], Crop{Class: class, Fold: k % Folds, Item: class, Part: k})
		}
	}
	return s, nil
}

// classShare returns the most points that a class may have, for all to fit a budget.
func classShare(byClass [][]int, budget int) int {
	bySize := slices.SortedFunc(slices.Values(byClass), func(a, b []int) int { return len(a) - len(b) })
	for len(bySize) > 1 && len(bySize[0])*len(bySize) <= budget {
		budget -= len(bySize[0])
		bySize = bySize[1:]
	}
	return max(budget/len(bySize), 1)
}
