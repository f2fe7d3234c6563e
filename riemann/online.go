package riemann

import (
	"context"

	"gonum.org/v1/gonum/floats"
)

// An Online learner improves a dictionary from a stream of mini-batches. Beside
// the atoms it keeps one number for each, however long the stream is.
//
// It takes a [Learner]'s step on each batch, shortened for each atom by the
// weight that the atom has carried before, as a running mean would. An atom
// that no code uses stays where it is, so nothing is lost while the stream
// shows something else.
type Online struct {
	// Memory is the weight, in points' worth, beyond which an atom's past fades.
	// Less follows a drifting stream sooner, and more settles closer. NewOnline sets 50.
	Memory float64

	dictionary Dictionary
	coding     Coding
	past       []float64 // each atom's curvature, summed over the batches
}

// NewOnline prepares to learn for the Affine rule. Updates change d's atoms in
// place. Each starts as if it had been learned from so many points already.
func NewOnline(d Dictionary, c Coding, experience float64) *Online {
	o := &Online{Memory: 50, dictionary: d, coding: c, past: make([]float64, d.Len())}
	floats.AddConst(experience*o.onePoint(), o.past)
	return o
}

// onePoint returns the curvature that a point adds to an atom that codes it alone.
func (o *Online) onePoint() float64 { return 2 * (1 + o.coding.Locality) }

// Update learns from a batch of at least one point, which it does not keep.
// It returns their mean objective over the atoms as they were before.
func (o *Online) Update(ctx context.Context, points []float64) (float64, error) {
	l := NewLearner(o.dictionary, o.coding, points)
	if err := l.recode(ctx); err != nil {
		return 0, err
	}
	before := floats.Sum(l.objectives) / float64(len(l.codes))
	gradient, err := l.gradient(ctx)
	if err != nil {
		return 0, err
	}
	curvature := l.curvature()
	for j, c := range curvature {
		if c > 0 {
			o.past[j] = min(o.past[j], o.Memory*o.onePoint()) + c
			curvature[j] = o.past[j]
		}
	}
	return before, l.descend(ctx, gradient, curvature)
}
