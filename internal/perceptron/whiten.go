package perceptron

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
	"streamcode/internal/simd"
)

// A whitening is the matrix that takes a row of inputs to one that is centred
// and decorrelated, and still starts with 1. Its rows are padded to whole vectors.
type whitening struct{ simd.Matrix }

// whiten finds the whitening for the first n inputs of the examples that are
// drawn. Their correlations are first shrunk towards the identity.
func whiten(examples []Example, drawn []int, n int, shrinkage float64) (whitening, error) {
	const (
		enough        = 4096 // examples
		leastVariance = 1e-4 // so that an input that hardly varied here cannot run wild later
	)
	count := min(len(drawn), enough)
	rows, mean := make([]float32, 0, count*n), make([]float64, n)
	for _, i := range drawn[:count] {
		inputs := examples[i].Inputs[:n]
		rows = append(rows, inputs...)
		for j := 1; j < n; j++ {
			mean[j] += float64(inputs[j]) / float64(count)
		}
	}
	for i := range rows {
		rows[i] -= float32(mean[i%n])
	}
	covariance := linalg.Scatter(rows, n)
	for i := range n {
		for j := range i {
			covariance.SetSym(i, j, (1-shrinkage)*covariance.At(i, j))
		}
		covariance.SetSym(i, i, covariance.At(i, i)+leastVariance)
	}

	var cholesky mat.Cholesky
	var inverse mat.TriDense
	if !cholesky.Factorize(covariance) {
		return whitening{}, errors.New("the inputs are not finite")
	}
	_ = inverse.InverseTri(cholesky.RawU()) // the error only warns of a large condition number
	padded := simd.Groups(n) * simd.Lanes
	w := whitening{simd.NewMatrix(make([]float32, n*padded), padded)}
	w.Data[0] = 1
	for i := 1; i < n; i++ {
		for j := i; j < n; j++ {
			w.Row(i)[j] = float32(inverse.At(i, j))
			w.Row(0)[j] -= float32(mean[i] * inverse.At(i, j))
		}
	}
	return w, nil
}

// apply returns the whitened inputs of some examples, as rows.
func (w whitening) apply(examples []Example) simd.Matrix {
	whitened := simd.NewMatrix(make([]float32, len(examples)*w.Cols), w.Cols)
	var rows []float32
	for first := 0; first < len(examples); first += batch {
		batch := examples[first:min(first+batch, len(examples))]
		rows = rows[:0]
		for _, e := range batch {
			rows = append(rows, e.Inputs[:w.Rows]...)
		}
		simd.Multiply(whitened.Part(first, 0, len(batch), w.Cols), simd.NewMatrix(rows, w.Rows), w.Matrix)
	}
	return whitened
}

// foldInto changes a net of whitened inputs into one of raw inputs.
func (w whitening) foldInto(n *Net) {
	first, second := n.layers(n.Weights)
	oldFirst, oldSecond := n.layers(slices.Clone(n.Weights))
	square := w.Part(0, 0, n.Inputs, n.Inputs)
	simd.Multiply(first, square, oldFirst)
	simd.Multiply(second.Part(0, 0, n.Inputs, second.Cols), square, oldSecond.Part(0, 0, n.Inputs, second.Cols))
}
