package train

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"streamcode/models"
	"streamcode/plugins"
	"streamcode/points"
)

// Points returns a model of labelled points, as Train does of pictures. Of a
// preset it takes the coding, the chart and the atoms.
func Points(ctx context.Context, set *points.Set, o Options) (*models.Model, error) {
	if err := o.checkClasses(set.Classes); err != nil {
		return nil, err
	}
	if len(set.Labels) != set.Len() {
		return nil, errors.New("every point needs a label")
	}
	o.reporting, o.Augmentation = new(sync.Mutex), Plain
	size := set.Spec.PointLen()
	s := &sample{blockLen: size, pictures: make([]int, len(set.Classes)), bare: true}
	byClass := make([][]int, len(set.Classes))
	for _, i := range rand.New(rand.NewPCG(o.Seed, 0)).Perm(set.Len()) {
		byClass[set.Labels[i]] = append(byClass[set.Labels[i]], i)
	}
	share := classShare(byClass, min(o.Blocks, maxNumbers/size))
	for class, members := range byClass {
		if s.pictures[class] = min(len(members), share); len(members) == 0 {
			return nil, fmt.Errorf("the class %q has no point", set.Classes[class])
		}
		for k, i := range members[:s.pictures[class]] {
			s.add(set.Values[i*size:][:size], view{class: class, fold: k % folds, item: class})
		}
	}
	return s.train(ctx, models.NewDescriptor(set.Spec), set.Classes, &o)
}

// classShare returns the most points that a class may have, for all to fit a budget.
func classShare(byClass [][]int, budget int) int {
	bySize := slices.SortedFunc(slices.Values(byClass), func(a, b []int) int { return len(a) - len(b) })
	for len(bySize) > 1 && len(bySize[0])*len(bySize) <= budget {
		budget, bySize = budget-len(bySize[0]), bySize[1:]
	}
	return max(budget/len(bySize), 1)
}

// add appends one block as a view and a piece of its own.
func (s *sample) add(block []float32, v view) {
	v.from, v.to, v.piece = s.blocks(), s.blocks()+1, -1-s.blocks()
	s.views, s.points = append(s.views, v), append(s.points, block...)
}

// costly reports whether the points are large matrices, whose logarithms cost
// too much for several rounds of dictionary learning.
func (f *space) costly() bool {
	const side = 12
	return f.bare && f.descriptor[0].Manifold == plugins.SPD && f.descriptor[0].Size > side
}
