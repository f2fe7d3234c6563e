package models

import (
	"math"
	"slices"

	"streamcode/riemann"
)

// Novelty measures how unlike the training data a block or a frame is.
// It is scaled so that 1 is the threshold for unknown.
type Novelty struct {
	// Radii holds, for each atom, the distance at which a block nearest to it is unknown.
	Radii []float32 `json:"-"`

	// Frame is the median novelty of its blocks at which a large frame is unknown.
	Frame float64 `json:"frame"`

	// Tail describes taught surfaces: of their blocks, a share of about
	// BlockAlarms·exp(−log(t)/Tail) has a novelty above t.
	Tail float64 `json:"tail"`
}

// The false alarm rates that training aims at, on surfaces that were taught.
const (
	BlockAlarms  = 0.02  // blocks called unknown
	RegionAlarms = 0.002 // frames with a region
)

// OfBlock returns the novelty of a block, which has the given number of samples.
func (n *Novelty) OfBlock(codes *riemann.Codes, block, samples int) float32 {
	var sum float32
	for i := block * samples; i < (block+1)*samples; i++ {
		sum += codes.Gaps[i] / n.Radii[codes.Nearest[i]]
	}
	return sum / float32(samples)
}

// OfFrame returns the novelty of a frame from those of its blocks, which it
// reorders. The median of many blocks is steadier than that of few, so the more
// there are, the less it takes to be unknown.
func (n *Novelty) OfFrame(blocks []float32) float64 {
	return Median(blocks) / (n.Frame + (1-n.Frame)/float64(len(blocks)))
}

// OfRegion returns the novelty that the worst of so many taught blocks exceeds
// in a share RegionAlarms of frames.
func (n *Novelty) OfRegion(blocks int) float64 {
	return math.Pow(max(1, float64(blocks)*BlockAlarms/RegionAlarms), n.Tail)
}

// Median returns the lower median of values, which it reorders.
func Median(values []float32) float64 {
	slices.Sort(values)
	return float64(values[(len(values)-1)/2])
}
