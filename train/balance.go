package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"streamcode/classifier"
	"streamcode/internal/linalg"
	"streamcode/models"
	"streamcode/riemann"
)

// A class of few pictures is narrower than it should be: its new pictures score
// lower than its old ones did, by a gap that shrinks as 1/√n for n pictures. So a
// class of many pictures takes them. Raising the rare classes' biases closes the gap.

// favourRareClasses raises the biases of m's classifiers, and the held-out scores with them.
func favourRareClasses(m *models.Model, h *heldOutScores) {
	offsets := rarityOffsets(h.blocks, m.Card.Pictures)
	m.Block.Linear = withOffsets(m.Block.Linear, offsets)
	h.blocks.shift(offsets) // and so the clean blocks, which are among them
	if m.Kernel != nil {
		offsets = rarityOffsets(h.crops, m.Card.Pictures)
		m.Kernel.Linear = withOffsets(m.Kernel.Linear, offsets)
	}
	h.crops.shift(offsets)
	h.cleanParts.shift(offsets)
}

// rarityOffsets returns g/√n for each class of n pictures. It takes the g at which
// a class's mean held-out margin no longer falls with its rarity, if that clearly helps.
func rarityOffsets(heldOut scored, pictures []int) []float32 {
	rarity := make([]float64, len(pictures))
	for class, n := range pictures {
		rarity[class] = 1/math.Sqrt(float64(n)) - 1/math.Sqrt(float64(slices.Max(pictures)))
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
		if margins, present := some.meanMargins(offsets(middle)); stat.Covariance(margins, rarity, present) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	// Where rare classes are merely hard, offsets take from the others as much as they give.
	const clearly = 0.9
	if some.balancedLoss(offsets(low)) > clearly*some.balancedLoss(offsets(0)) {
		return offsets(0)
	}
	return offsets(low)
}

// maxGap bounds g, where the classes differ in difficulty and hardly in size.
const maxGap = 4.0

func withOffsets(l *classifier.Linear, offsets []float32) *classifier.Linear {
	weights := l.Weights()
	blas32.Axpy(1, linalg.Vector(offsets), linalg.Vector(weights[len(weights)-len(offsets):]))
	return classifier.NewLinear(len(offsets), weights)
}
