// Package perceptron holds a small classifier with one hidden layer, and its training.
//
// With inputs x, the hidden units are h = max(Wx, 0) and the scores are V(x, h).
// The first input is always 1, and so carries the biases. Without hidden
// units it would be a logistic regression, which is what weight decay pulls it towards.
package perceptron

import (
	"slices"

	"streamcode/internal/simd"
)

// A Net turns inputs into a score for each class. It is safe for concurrent use.
type Net struct {
	Inputs  int `json:"inputs"`
	Hidden  int `json:"hidden"` // a multiple of simd.Lanes
	Classes int `json:"classes"`

	// Weights holds Wᵀ and then Vᵀ, whose rows are padded to whole vectors.
	Weights []float32 `json:"-"`
}

// Units returns the number of inputs and hidden units together.
func (n *Net) Units() int { return n.Inputs + n.Hidden }

// PaddedClasses returns the number of classes, rounded up to whole vectors.
func (n *Net) PaddedClasses() int { return simd.Groups(n.Classes) * simd.Lanes }

func (n *Net) numWeights() int { return n.Inputs*n.Hidden + n.Units()*n.PaddedClasses() }

// Fits reports whether n is whole, and has the given inputs and classes.
func (n *Net) Fits(inputs, classes int) bool {
	return n.Inputs == inputs && n.Classes == classes &&
		n.Hidden > 0 && n.Hidden <= len(n.Weights) && n.Hidden%simd.Lanes == 0 && len(n.Weights) == n.numWeights()
}

// layers views weights, or their gradient, as Wᵀ and Vᵀ.
func (n *Net) layers(weights []float32) (first, second simd.Matrix) {
	split := n.Inputs * n.Hidden
	return simd.NewMatrix(weights[:split], n.Hidden), simd.NewMatrix(weights[split:], n.PaddedClasses())
}

// ScoreRows scores examples that are rows. A row of units holds the inputs,
// and then room for the hidden units; one of scores is PaddedClasses long.
func (n *Net) ScoreRows(scores, units simd.Matrix) {
	first, second := n.layers(n.Weights)
	simd.MultiplyRectified(units.Part(0, n.Inputs, units.Rows, n.Hidden), units.Part(0, 0, units.Rows, n.Inputs), first)
	simd.Multiply(scores, units, second)
}

// ScoreColumns is like ScoreRows for examples that are columns, and fill
// whole vectors. scores has a row for each class.
func (n *Net) ScoreColumns(scores, units simd.Matrix) {
	first, second := n.layers(n.Weights)
	simd.MultiplyRectified(units.Part(n.Inputs, 0, n.Hidden, units.Cols), first.T(), units.Part(0, 0, n.Inputs, units.Cols))
	simd.Multiply(scores, second.T().Part(0, 0, n.Classes, n.Units()), units)
}

// Shifted returns a copy of n that adds an offset to each class's score.
func (n *Net) Shifted(offsets []float32) *Net {
	shifted := *n
	shifted.Weights = slices.Clone(n.Weights)
	_, second := n.layers(shifted.Weights)
	for class, offset := range offsets {
		second.Row(0)[class] += offset
	}
	return &shifted
}
