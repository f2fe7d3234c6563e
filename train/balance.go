package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"streamcode/internal/simd"
	"streamcode/models"
	"streamcode/riemann"
)

// A class of few pictures is narrower than it should be: its new pictures score
// lower than its old ones did, by a gap that shrinks as 1/√n for n pictures. So a
// class of many pictures takes them. Raising the rare classes' biases closes the gap.

// favourRareClasses raises the biases of m's classifiers, and the folds' scores with them.
func favourRareClasses(m *models.Model, folds []*heldOutScores) {
	all := merge(folds)
	ofBlocks := rarityOffsets(all.blocks, m.Card.Pictures)
	m.Block.Linear = m.Block.Linear.Shifted(ofBlocks)
	ofFrames := ofBlocks
	if m.Kernel != nil {
		ofFrames = rarityOffsets(all.crops, m.Card.Pictures)
		m.Kernel.Linear = m.Kernel.Linear.Shifted(ofFrames)
	}
	for _, fold := range folds {
		fold.shift(ofBlocks, ofFrames)
	}
}

// rarityOffsets returns g/√n for each class of n pictures. It takes the g at which
// a class's mean held-out margin no longer falls with its rarity, if that clearly helps.
func rarityOffsets(heldOut scored, pictures []int) []float32 {
	const (
		maxGap  = 4.0 // bounds g, where the classes differ in difficulty and hardly in size
		clearly = 0.9 // of the loss: where rare classes are merely hard, offsets take as much as they give
	)
	rarity, most := make([]float64, len(pictures)), slices.Max(pictures)
	for class, n := range pictures {
		rarity[class] = 1/math.Sqrt(float64(n)) - 1/math.Sqrt(float64(most))
	}
	offsets := func(gap float64) []float32 {
		return riemann.Convert[float32](floats.ScaleTo(make([]float64, len(rarity)), gap, rarity))
	}
	if floats.Max(rarity) == 0 {
		return offsets(0)
	}
	some, low, high := heldOut.thinned(3000), 0.0, maxGap
	for range 12 {
		middle := (low + high) / 2
		margins, present := meanMargins(some.shifted(offsets(middle)), len(pictures))
		if stat.Covariance(margins, rarity, present) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	if balancedLoss(some.shifted(offsets(low))) > clearly*balancedLoss(some) {
		return offsets(0)
	}
	return offsets(low)
}

// meanMargins returns by how much each class's examples outscore their best
// rival. present is 1 for a class with examples, or else 0.
func meanMargins(s scored, numClasses int) (margins, present []float64) {
	margins, present = make([]float64, numClasses), make([]float64, numClasses)
	counts := countByClass(s)
	for _, example := range s {
		class, own := example.class(), example.scores[example.last()]
		rival, _ := simd.TwoLargest(example.scores[:example.last()])
		margins[class] += float64(own-rival) / counts[class]
		present[class] = 1
	}
	return margins, present
}

// balancedLoss returns the sum over the classes of their calibrated cross-entropy.
func balancedLoss(s scored) (loss float64) {
	counts := countByClass(s)
	for i, chance := range s.trueChances() {
		loss -= math.Log(chance+1e-6) / counts[s[i].class()]
	}
	return loss
}

func countByClass(s scored) map[int]float64 {
	counts := map[int]float64{}
	for _, example := range s {
		counts[example.class()]++
	}
	return counts
}
