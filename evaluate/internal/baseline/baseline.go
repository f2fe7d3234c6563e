// Package baseline holds the methods that Xie, Ho and Vemuri compare theirs with,
// which package evaluate offers beside the presets.
// They work on plain arrays of points, and each picks its own settings by
// cross-validation on the points that it is given.
package baseline

import (
	"context"

	"streamcode/riemann"
)

// Points are labelled points of a manifold.
type Points struct {
	Manifold riemann.Manifold
	Values   []float32 // the points, end to end
	Labels   []int     // for each point, from 0 to Classes−1
	Classes  int

	// Groups, if set, numbers each point's source, such as its picture.
	// Validation keeps the points of a source together.
	Groups []int
}

// A Predictor returns the class of each of points. It is safe for concurrent use.
type Predictor func(points []float32) []int

// A Method learns a Predictor from at least one point. The same points and
// seed always give the same one.
type Method struct {
	Name string
	Fit  func(ctx context.Context, p Points, seed uint64) (Predictor, error)
}

// Methods lists the baselines in the paper's order.
var Methods = []Method{{"svm", SVM}, {"ksvd-svm", KSVD}, {"gknn", GKNN}}

func (p Points) size() int { return len(p.Values) / len(p.Labels) }

func (p Points) point(i int) []float32 { return p.Values[i*p.size():][:p.size()] }

func (p Points) group(i int) int {
	if p.Groups == nil {
		return i
	}
	return p.Groups[i]
}

// filter returns the points for which keep is true.
func (p Points) filter(keep func(i int) bool) Points {
	kept := Points{Manifold: p.Manifold, Classes: p.Classes}
	for i, label := range p.Labels {
		if keep(i) {
			kept.Values = append(kept.Values, p.point(i)...)
			kept.Labels = append(kept.Labels, label)
			kept.Groups = append(kept.Groups, p.group(i))
		}
	}
	return kept
}

// subsample returns about limit points at most, evenly spread within each class.
func (p Points) subsample(limit int) Points {
	step, seen := (len(p.Labels)+limit-1)/limit, make([]int, p.Classes)
	return p.filter(func(i int) bool {
		seen[p.Labels[i]]++
		return (seen[p.Labels[i]]-1)%step == 0
	})
}

// folds is the number of parts for cross-validation.
const folds = 3

// divide returns the points outside a fold and in it. Each class's groups are dealt to the folds in turn.
func (p Points) divide(fold int) (learn, heldOut Points) {
	foldOf, dealt := map[int]int{}, make([]int, p.Classes)
	for i, label := range p.Labels {
		if _, ok := foldOf[p.group(i)]; !ok {
			foldOf[p.group(i)] = dealt[label] % folds
			dealt[label]++
		}
	}
	held := func(i int) bool { return foldOf[p.group(i)] == fold && dealt[p.Labels[i]] > 1 }
	return p.filter(func(i int) bool { return !held(i) }), p.filter(held)
}
