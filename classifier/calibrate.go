package classifier

import (
	"math"

	"streamcode/internal/simd"
)

// Probabilities sets dst to the softmax of sharpness·scores.
func Probabilities(dst []float64, scores []float32, sharpness float64) {
	const negligible = -16 // as most of many classes are
	top, _ := simd.TwoLargest(scores)
	var sum float64
	for k, score := range scores {
		dst[k] = 0
		if exponent := sharpness * float64(score-top); exponent > negligible {
			dst[k] = math.Exp(exponent)
			sum += dst[k]
		}
	}
	for k := range scores {
		dst[k] /= sum
	}
}

// FitSharpness returns the sharpness (inverse temperature) at which the Probabilities of held-out
// examples' scores explain their labels best. As in Platt's scaling, it assumes
// one more mistake than it sees, so that a few right answers do not give a probability of 1.
func FitSharpness(scores [][]float32, labels []int) float64 {
	if len(scores) == 0 || len(scores[0]) < 2 {
		return 1
	}
	probabilities := make([]float64, len(scores[0]))
	smoothing := 1 / float64(len(scores)+2)
	var observed float64 // the true classes' scores, each smoothed towards the best other class's
	for i, s := range scores {
		rival, second := simd.TwoLargest(s)
		if rival == s[labels[i]] {
			rival = second
		}
		observed += (1-smoothing)*float64(s[labels[i]]) + smoothing*float64(rival)
	}
	// The loss is convex in the sharpness, so bisect on its slope, which is expected − observed.
	low, high := 1e-2, 1e2
	for range 16 {
		middle, expected := math.Sqrt(low*high), 0.0
		for _, s := range scores {
			Probabilities(probabilities, s, middle)
			for k, score := range s {
				expected += probabilities[k] * float64(score)
			}
		}
		if expected > observed {
			high = middle
		} else {
			low = middle
		}
	}
	return math.Sqrt(low * high)
}
