package models

import (
	"errors"
	"math"
	"slices"

	"streamcode/internal/order"
	"streamcode/riemann"
)

// Novelty measures how unlike the training data a block or a frame is.
// It is scaled so that 1 is the threshold for unknown.
type Novelty struct {
	// Radii holds, for each atom, the distance at which a block nearest to it is unknown.
	Radii []float32 `json:"-"`

	// Frame is the median novelty of its blocks at which a large frame is unknown.
	Frame float64 `json:"frame"`

	// Blocks describes the novelty of taught blocks, and Contrast its ratio to the
	// median of their frame, from which a change of light or focus cancels out.
	Blocks   Tail `json:"blocks"`
	Contrast Tail `json:"contrast"`

	// LeastMedian stands in for the median of a frame so even that ratios to it mean nothing.
	LeastMedian float64 `json:"least_median"`

	// Featureless is the least novelty of a block that the model's Smoothness does not allow.
	Featureless float64 `json:"featureless,omitempty"`
}

func (n *Novelty) store(a arrays)             { a["radii"] = n.Radii }
func (n *Novelty) restore(a arrays, _ *Model) { n.Radii = a["radii"] }

func (n *Novelty) validate(m *Model) error {
	if len(n.Radii) != m.Dictionary().Len() || !positive(riemann.Convert[float64](n.Radii)...) {
		return errors.New("the radii do not fit the atoms")
	}
	if !positive(n.Frame, n.Blocks.Start, n.Blocks.Width, n.Contrast.Start, n.Contrast.Width) {
		return errors.New("a threshold is not positive")
	}
	return nil
}

// A Tail describes the high values of a quantity: a share BlockAlarms of them
// lie above Start, and e times fewer for each further factor of e^Width.
type Tail struct {
	Start float64 `json:"start"`
	Width float64 `json:"width"`
}

// The false alarm rates that training aims at, on surfaces that were taught.
const (
	BlockAlarms  = 0.03  // blocks called unknown, under the distortions of training
	FrameAlarms  = 0.04  // frames likewise
	RegionAlarms = 0.005 // frames with a region
)

// Worst returns what the largest of so many values exceeds in a share RegionAlarms of cases.
func (t Tail) Worst(count int) float64 {
	return t.Start * math.Pow(float64(count)*BlockAlarms/RegionAlarms, t.Width)
}

// OfBlock returns the novelty of a coded block: the mean over its points.
func (n *Novelty) OfBlock(b *Block) float32 {
	var sum float32
	for i, atom := range b.Nearest {
		sum += b.Gaps[i] / n.Radii[atom]
	}
	return sum / float32(len(b.Nearest))
}

// OfFrame returns the novelty of a frame from the median of its blocks. That of
// many is steadier than that of few, so it then takes less to be unknown.
func (n *Novelty) OfFrame(median float64, blocks int) float64 {
	return median / (n.Frame + (1-n.Frame)/float64(blocks))
}

// Known returns the chance that something was taught, from its novelty over the threshold.
func (n *Novelty) Known(ratio float64) float64 { return 1 / (1 + math.Pow(ratio, 1/n.Blocks.Width)) }

// RegionLimits returns the novelty at which a block starts a region, and that at
// which it joins one, in a frame of so many blocks with the given median.
func (m *Model) RegionLimits(median float64, blocks int) (seed, edge float64) {
	n := &m.Novelty
	seed = n.Blocks.Worst(blocks)
	// Where several surfaces meet, blocks stand out without being faults.
	if !IsDetector(m.Classes) || blocks < MinPool {
		return seed, 1
	}
	seed = min(seed, max(median, n.LeastMedian)*n.Contrast.Worst(blocks))
	return seed, min(1, (median+seed)/2)
}

// WithThreshold returns a copy of m whose own threshold for unknown is m's times factor.
func (m *Model) WithThreshold(factor float64) *Model {
	scaled := *m
	scaled.version1Fingerprint = ""
	if m.Detector != nil { // whose signals must keep their scale
		scaled.Detector = &Detector{Learned: m.Detector.Learned, Threshold: m.Detector.Threshold * factor}
		return &scaled
	}
	n := &scaled.Novelty
	n.Contrast.Start *= factor
	n.LeastMedian /= factor
	n.Featureless /= factor
	n.Radii = slices.Clone(n.Radii)
	for i := range n.Radii {
		n.Radii[i] *= float32(factor)
	}
	return &scaled
}

// WithBlockThreshold is like WithThreshold, but leaves regions as they are, and
// frames too as long as most of their blocks are known.
func (m *Model) WithBlockThreshold(factor float64) *Model {
	if m.Detector != nil { // whose blocks are unknown only in regions
		return m
	}
	scaled := m.WithThreshold(factor)
	n := &scaled.Novelty
	n.Frame = min(n.Frame/factor, 1)
	n.Blocks.Start /= factor
	n.Contrast = m.Novelty.Contrast
	return scaled
}

// Median returns the lower median of values, which it reorders.
func Median(values []float32) float64 { return order.Median(values) }
