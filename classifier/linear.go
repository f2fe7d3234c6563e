package classifier

import (
	"slices"

	"streamcode/internal/simd"
)

// A Vector lists features and their values. A feature that is left out is
// zero, and one that is listed twice has the sum of its values.
type Vector struct {
	Features []int32
	Values   []float32
}

// Dense returns the Vector that lists every one of values.
func Dense(values []float32) Vector {
	features := make([]int32, len(values))
	for i := range features {
		features[i] = int32(i)
	}
	return Vector{features, values}
}

// Linear scores each class by an affine function of the features.
type Linear struct {
	classes, width int
	table          []simd.Vec // a row of width for each feature, and then the biases
}

// NewLinear returns the classifier with the given weights: a row of one number
// a class for each feature, and then a row of biases.
func NewLinear(classes int, weights []float32) *Linear {
	l := newLinear(classes, len(weights)/classes-1)
	for i := range l.Features() + 1 {
		copy(l.row(i), weights[i*classes:])
	}
	return l
}

func newLinear(classes, features int) *Linear {
	width := simd.Groups(classes)
	return &Linear{classes, width, make([]simd.Vec, (features+1)*width)}
}

func (l *Linear) row(i int) []float32 { return simd.Floats(l.table[i*l.width:])[:l.classes] }

func (l *Linear) biases() []simd.Vec { return l.table[len(l.table)-l.width:] }

// Classes returns the number of classes.
func (l *Linear) Classes() int { return l.classes }

// Features returns the number of features.
func (l *Linear) Features() int { return len(l.table)/l.width - 1 }

// Weights returns a copy of the weights, as NewLinear takes them.
func (l *Linear) Weights() []float32 {
	weights := make([]float32, 0, (l.Features()+1)*l.classes)
	for i := range l.Features() + 1 {
		weights = append(weights, l.row(i)...)
	}
	return weights
}

// Scores returns the score of each class for x. It reuses the memory of buffer,
// which may be nil or an earlier result.
func (l *Linear) Scores(buffer []float32, x Vector) []float32 {
	buffer = slices.Grow(buffer[:0], l.width*simd.Lanes)
	sums := simd.Vecs(buffer[:l.width*simd.Lanes])
	copy(sums, l.biases())
	simd.MixRows(sums, l.table, x.Features, x.Values)
	return buffer[:l.classes]
}

// add adds step·(x, 1) to the weights of a class.
func (l *Linear) add(class int, step float32, x Vector) {
	column, stride := simd.Floats(l.table)[class:], l.width*simd.Lanes
	for k, feature := range x.Features {
		column[int(feature)*stride] += step * x.Values[k]
	}
	simd.Floats(l.biases())[class] += step
}

// Predict returns the class with the highest score for x.
func (l *Linear) Predict(x Vector) int {
	class, _ := Best(l.Scores(nil, x))
	return class
}

// Best returns the class with the highest score, and its lead over the next.
// A lone class leads by 1.
func Best(scores []float32) (class int, margin float32) {
	if len(scores) == 1 {
		return 0, 1
	}
	first, second := simd.TwoLargest(scores)
	return max(slices.Index(scores, first), 0), first - second
}
