package similar

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Match is a picture, and how far its texture is from the query's.
type Match struct {
	Source   string
	Distance float64
}

// Nearest returns up to n of the pictures, the nearest to query first. Equal
// distances keep the order of the pictures.
//
// The distance is the root mean square of the differences between two
// signatures, each in standard deviations of that coordinate.
func Nearest(query Signature, pictures []Picture, n int) []Match {
	weights := precisions(query, pictures)
	matches := make([]Match, len(pictures))
	for i, p := range pictures {
		var sum float64
		for j, v := range p.Signature {
			difference := float64(v - query[j])
			sum += weights[j] * difference * difference
		}
		matches[i] = Match{p.Path, math.Sqrt(sum / float64(len(query)))}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Distance, b.Distance) })
	return matches[:min(n, len(matches))]
}

// precisions returns the inverse of each coordinate's variance over the pictures and the query.
func precisions(query Signature, pictures []Picture) []float64 {
	// As a share of the mean variance. It keeps rounding errors, as in the colour of grey pictures, from being blown up.
	const leastVariance = 1e-4
	sums, variances := make([]float64, len(query)), make([]float64, len(query))
	for _, p := range pictures {
		for j, v := range p.Signature {
			difference := float64(v - query[j])
			sums[j] += difference
			variances[j] += difference * difference
		}
	}
	n := float64(len(pictures) + 1)
	for j, sum := range sums {
		variances[j] = (variances[j] - sum*sum/n) / n
	}
	floor := max(leastVariance*floats.Sum(variances)/float64(len(query)), 1e-20)
	weights := make([]float64, len(query))
	for j, variance := range variances {
		weights[j] = 1 / max(variance, floor)
	}
	return weights
}
