package classifier

import (
	"math"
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

// Sparse returns the Vector that lists those of values that are not zero.
func Sparse(values []float32) Vector {
	count := 0
	for _, value := range values {
		if value != 0 {
			count++
		}
	}
	x := Vector{make([]int32, 0, count), make([]float32, 0, count)}
	for i, value := range values {
		if value != 0 {
			x.Features, x.Values = append(x.Features, int32(i)), append(x.Values, value)
		}
	}
	return x
}

// Linear scores each class by an affine function of the features.
type Linear struct {
	classes int
	table   []simd.Vec // a row for each feature, as long as biases
	biases  []simd.Vec
}

// NewLinear returns the classifier with the given weights: a row of one number
// a class for each feature, and then a row of biases.
func NewLinear(classes int, weights []float32) *Linear {
	features := max(len(weights)/classes-1, 0)
	l := newLinear(classes, features)
	for i := range features {
		copy(l.row(i), weights[i*classes:])
	}
	copy(simd.Floats(l.biases)[:classes], weights[features*classes:])
	return l
}

func newLinear(classes, features int) *Linear {
	width := simd.Groups(classes)
	return &Linear{classes, make([]simd.Vec, features*width), make([]simd.Vec, width)}
}

func (l *Linear) clone() *Linear {
	return &Linear{l.classes, slices.Clone(l.table), slices.Clone(l.biases)}
}

// stride returns the numbers in a row of the table, which is padded to whole vectors.
func (l *Linear) stride() int { return len(l.biases) * simd.Lanes }

func (l *Linear) row(feature int) []float32 {
	return simd.Floats(l.table)[feature*l.stride():][:l.classes]
}

// Classes returns the number of classes.
func (l *Linear) Classes() int { return l.classes }

// Features returns the number of features.
func (l *Linear) Features() int { return len(l.table) / len(l.biases) }

// Weights returns a copy of the weights, as NewLinear takes them.
func (l *Linear) Weights() []float32 {
	weights := make([]float32, 0, (l.Features()+1)*l.classes)
	for i := range l.Features() {
		weights = append(weights, l.row(i)...)
	}
	return append(weights, simd.Floats(l.biases)[:l.classes]...)
}

// Finite reports whether no weight is NaN or infinite.
func (l *Linear) Finite() bool {
	bad := func(w float32) bool { return !(math.Abs(float64(w)) <= math.MaxFloat32) }
	return !slices.ContainsFunc(simd.Floats(l.table), bad) && !slices.ContainsFunc(simd.Floats(l.biases), bad)
}

// Shifted returns a classifier that adds an offset to l's score of each class.
func (l *Linear) Shifted(offsets []float32) *Linear {
	biases := slices.Clone(l.biases)
	for class, offset := range offsets {
		simd.Floats(biases)[class] += offset
	}
	return &Linear{l.classes, l.table, biases}
}

// Scores returns the score of each class for x. It reuses the memory of buffer,
// which may be nil or an earlier result.
func (l *Linear) Scores(buffer []float32, x Vector) []float32 {
	buffer = slices.Grow(buffer[:0], l.stride())
	sums := simd.Vecs(buffer[:l.stride()])
	copy(sums, l.biases)
	simd.MixRows(sums, l.table, x.Features, x.Values)
	return buffer[:l.classes]
}

// add adds step·(x, 1) to the weights of a class.
func (l *Linear) add(class int, step float32, x Vector) {
	column, stride := simd.Floats(l.table)[class:], l.stride()
	for k, feature := range x.Features {
		column[int(feature)*stride] += step * x.Values[k]
	}
	simd.Floats(l.biases)[class] += step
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
