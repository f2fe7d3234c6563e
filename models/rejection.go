package models

import (
	"errors"

	"streamcode/classifier"
	"streamcode/riemann"
)

// Rejection is the part of a model that was shown examples of Unknown. Its
// classifiers score Unknown too, after the classes.
type Rejection struct {
	// Floors holds the least chance at which each class may label a block. It is
	// high for a class that was learned badly, which then seldom speaks.
	Floors []float32 `json:"floors"`
	// Sure holds, for each class, the mean chance of its blocks from which it is
	// right in at least nine of ten pictures.
	Sure []float32 `json:"sure"`
	// Corrections is the number of the dictionary's last atoms that were added to mend
	// mistakes. The floors and the mask stage know nothing of the blocks near them.
	Corrections int `json:"corrections,omitempty"`
}

func (*Rejection) store(arrays)           {}
func (*Rejection) restore(arrays, *Model) {}

func (r *Rejection) validate(m *Model) error {
	if len(r.Floors) != len(m.Classes) || len(r.Sure) != len(m.Classes) {
		return errors.New("the thresholds for unknown do not fit the classes")
	}
	if !m.Context || IsDetector(m.Classes) || m.Masks != nil && m.Masks.Cells != nil {
		return errors.New("this kind of model cannot have been taught unknown")
	}
	return nil
}

// Outputs returns the number of scores that m's classifiers give.
func (m *Model) Outputs() int {
	if m.Rejection != nil {
		return len(m.Classes) + 1
	}
	return len(m.Classes)
}

// AppendChances appends to dst the probability of each of m's Outputs, for a scored block on its own.
func (m *Model) AppendChances(dst []float32, b *Block) []float32 {
	probabilities := make([]float64, len(b.outputs))
	classifier.Probabilities(probabilities, b.outputs, m.Block.Sharpness)
	return append(dst, riemann.Convert[float32](probabilities)...)
}

// MostDoubt is the novelty of a block that is surely Unknown.
const MostDoubt = 2

// Judge takes the chances of a block and the class that is proposed for it. If
// that class is below its floor, the best that is not takes its place. The floors
// fall as the threshold for unknown rises.
//
// The novelty runs from 0 to MostDoubt, and is 1 where Unknown is as likely as that best class.
func (r *Rejection) Judge(chances []float32, proposed int, threshold float32) (class int, novelty float32) {
	// leastChance keeps a class from winning only because all likelier ones are below their floors.
	const leastChance = 0.1
	allowed := func(class int) bool { return chances[class] >= r.Floors[class]/threshold }
	class = proposed
	var best float32
	for other := range r.Floors {
		if allowed(other) && chances[other] > best {
			best = chances[other]
			if !allowed(proposed) {
				class = other
			}
		}
	}
	unknown := max(chances[len(r.Floors)], leastChance)
	return class, MostDoubt * unknown / (unknown + best)
}

// WithRejection returns a copy of m, whose last class is Unknown, in which that is no longer a class.
func (m *Model) WithRejection(r *Rejection) *Model {
	n, rejecting := len(m.Classes)-1, *m
	rejecting.Rejection, rejecting.Classes, rejecting.Card.Pictures = r, m.Classes[:n], m.Card.Pictures[:n]
	rejecting.Kernel, rejecting.Frame = nil, FrameRule{Sharpness: m.Block.Sharpness} // its blocks alone label a frame
	if m.Smoothness != nil {
		rejecting.Smoothness = m.Smoothness[:n]
	}
	return &rejecting
}
