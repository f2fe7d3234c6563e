package classifier

import (
	"math"
	"slices"
)

// Probabilities sets dst to the softmax of sharpness·scores.
func Probabilities(dst []float64, scores []float32, sharpness float64) {
	top, sum := slices.Max(scores), 0.0
	for k, score := range scores {
		dst[k] = math.Exp(sharpness * float64(score-top))
		sum += dst[k]
	}
	for k := range scores {
		dst[k] /= sum
	}
}

// FitSharpness returns the sharpness at which the Probabilities of held-out
// examples' scores explain their labels best. As in Platt's scaling, it assumes
// one more mistake than it sees, so that a few right answers do not breed certainty.
func FitSharpness(scores [][]float32, labels []int) float64 {
	if len(scores) == 0 || len(scores[0]) < 2 {
		return 1
	}
	chances := make([]float64, len(scores[0]))
	doubt := 1 / float64(len(scores)+2)
	// The loss is convex in the sharpness, so bisect on its slope.
	low, high := 1e-2, 1e2
	for range 16 {
		middle, slope := math.Sqrt(low*high), 0.0
		for i, s := range scores {
			Probabilities(chances, s, middle)
			rival := float32(math.Inf(-1))
			for k, score := range s {
				slope += chances[k] * float64(score)
				if k != labels[i] {
					rival = max(rival, score)
				}
			}
			slope -= (1-doubt)*float64(s[labels[i]]) + doubt*float64(rival)
		}
		if slope > 0 {
			high = middle
		} else {
			low = middle
		}
	}
	return math.Sqrt(low * high)
}
