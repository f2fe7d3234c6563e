package baseline

import (
	"context"
	"slices"

	"streamcode/internal/parallel"
	"streamcode/riemann"
)

// neighbourCounts are the sizes of a vote to choose from. The paper's own comes first, and wins a tie.
var neighbourCounts = []int{5, 3, 1, 9, 15}

// GKNN labels a point by a vote of its nearest neighbours along geodesics.
// Their number is the one that best labels training points without their own group.
func GKNN(ctx context.Context, p Points, _ uint64) (Predictor, error) {
	const trials = 1000
	ruler := riemann.NewRuler(riemann.Dictionary{Manifold: p.Manifold, Atoms: riemann.Convert[float64](p.Values)})
	some := p.subsample(trials)
	neighbours := make([][]int, len(some.Labels))
	err := parallel.Split(ctx, len(neighbours), func(_, from, to int) {
		var squared []float32
		for i := from; i < to; i++ {
			squared = ruler.Squared(squared, some.point(i))
			neighbours[i] = nearest(squared, slices.Max(neighbourCounts), func(j int) bool { return p.group(j) != some.group(i) })
		}
	})
	if err != nil {
		return nil, err
	}
	right := make([]int, len(neighbourCounts))
	for i, found := range neighbours {
		for c, k := range neighbourCounts {
			if p.vote(found[:min(k, len(found))]) == some.Labels[i] {
				right[c]++
			}
		}
	}
	k := neighbourCounts[best(right)]
	return func(points []float32) (classes []int) {
		var squared []float32
		for x := range slices.Chunk(points, p.size()) {
			squared = ruler.Squared(squared, x)
			classes = append(classes, p.vote(nearest(squared, k, func(int) bool { return true })))
		}
		return classes
	}, nil
}

// nearest returns the indices of the k least distances that are allowed, least first.
func nearest(distances []float32, k int, allowed func(int) bool) []int {
	found := make([]int, 0, k+1)
	for j, d := range distances {
		if (len(found) < k || d < distances[found[k-1]]) && allowed(j) {
			at := len(found)
			for at > 0 && d < distances[found[at-1]] {
				at--
			}
			found = slices.Insert(found, at, j)
			found = found[:min(k, len(found))]
		}
	}
	return found
}

// vote returns the commonest class of some points. A tie goes to the class that got there first.
func (p Points) vote(points []int) (winner int) {
	votes := make([]int, p.Classes)
	for _, j := range points {
		class := p.Labels[j]
		votes[class]++
		if votes[class] > votes[winner] {
			winner = class
		}
	}
	return winner
}

// best returns the index of the first largest count.
func best(counts []int) int { return slices.Index(counts, slices.Max(counts)) }
