package classifier

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// blobs draws each class's examples about a unit vector of its own.
func blobs(rng *rand.Rand, noise float64, sizes ...int) Problem {
	p := Problem{Classes: len(sizes), Features: len(sizes)}
	for class, size := range sizes {
		for range size {
			x := make([]float32, p.Features)
			for i := range x {
				x[i] = float32(noise * rng.NormFloat64())
			}
			x[class]++
			p.Examples, p.Labels = append(p.Examples, Dense(x)), append(p.Labels, class)
		}
	}
	return p
}

func TestSolutionZeroesThePrimalGradient(t *testing.T) {
	const cost = 3
	sizes := []int{30, 5, 12, 8, 9, 7, 11, 6, 4, 10, 3, 5, 2, 6, 4, 7, 3, 5} // more than maxNewRivals
	p := blobs(rand.New(rand.NewPCG(1, 2)), 0.4, sizes...)
	trainer := NewTrainer(p)
	trainer.Tolerance, trainer.MaxPasses = 1e-5, 5000
	_, err := trainer.Train(t.Context(), cost/10.0) // the start must not matter
	require.NoError(t, err)
	l, err := trainer.Train(t.Context(), cost)
	require.NoError(t, err)

	gradient := l.Weights()
	for i, x := range p.Examples {
		scores, y := l.Scores(nil, x), p.Labels[i]
		for k, score := range scores {
			pull := 2 * cost / float32(sizes[y]) * max(0, 1-scores[y]+score)
			for f, v := range append(x.Values, 1) {
				gradient[f*p.Classes+k] += pull * v
				gradient[f*p.Classes+y] -= pull * v
			}
		}
	}
	assert.InDeltaSlice(t, make([]float32, len(gradient)), gradient, 1e-3)
}

func TestARareClassIsNotDrowned(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	l, err := Train(t.Context(), blobs(rng, 0.6, 3000, 30), 10)
	require.NoError(t, err)
	test, right := blobs(rng, 0.6, 500, 500), [2]int{}
	for i, x := range test.Examples {
		if l.Predict(x) == test.Labels[i] {
			right[test.Labels[i]]++
		}
	}
	assert.Greater(t, min(right[0], right[1]), 400)
}

func TestSparseAndDenseInputAgree(t *testing.T) {
	train := func(examples ...Vector) []float32 {
		l, err := Train(t.Context(), Problem{Classes: 2, Features: 3, Examples: examples, Labels: []int{0, 1}}, 1)
		require.NoError(t, err)
		assert.Equal(t, l, NewLinear(2, l.Weights()))
		return l.Weights()
	}
	assert.InDeltaSlice(t,
		train(Dense([]float32{0, 2, 0}), Dense([]float32{1, 0, 3})),
		train(Vector{[]int32{1, 1}, []float32{1, 1}}, Vector{[]int32{2, 0}, []float32{3, 1}}), 1e-6)
}

func TestTrainingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Train(ctx, blobs(rand.New(rand.NewPCG(1, 2)), 1, 2, 2), 1)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestShiftedLeavesTheOriginal(t *testing.T) {
	l, x := NewLinear(2, []float32{1, 2, 10, 20}), Sparse([]float32{3})
	assert.Equal(t, []float32{14, 25}, l.Shifted([]float32{1, -1}).Scores(nil, x))
	assert.Equal(t, []float32{13, 26}, l.Scores(nil, x))
}

func TestBest(t *testing.T) {
	for _, c := range []struct {
		scores []float32
		class  int
		margin float32
	}{{[]float32{5}, 0, 1}, {[]float32{2, 2}, 0, 0}, {[]float32{1, 3, 2.5}, 1, 0.5}, {[]float32{-4, -1, -3}, 1, 2}} {
		class, margin := Best(c.scores)
		assert.Equal(t, c.class, class)
		assert.InDelta(t, c.margin, margin, 0)
	}
}

// For Gaussian blobs, the true chances are the softmax of the features over the variance.
func TestFitSharpnessRecoversTheTruth(t *testing.T) {
	p := blobs(rand.New(rand.NewPCG(1, 2)), 0.5, 1000, 1000, 1000)
	var scores [][]float32
	for _, x := range p.Examples {
		scores = append(scores, x.Values)
	}
	assert.InEpsilon(t, 4, FitSharpness(scores, p.Labels), 0.1)

	chances := make([]float64, 2)
	Probabilities(chances, []float32{1, 0}, FitSharpness([][]float32{{1, 0}, {0, 1}}, []int{0, 1}))
	assert.InDelta(t, 0.75, chances[0], 0.01, "two right answers are no proof")
}

func TestLeastSquaresZeroesItsGradient(t *testing.T) {
	const cost = 50
	sizes := []int{30, 5, 12}
	p := blobs(rand.New(rand.NewPCG(1, 2)), 0.4, sizes...)
	l, err := LeastSquares(p, cost)
	require.NoError(t, err)
	gradient := l.Weights()
	for i, x := range p.Examples {
		misses, y := l.Scores(nil, x), p.Labels[i]
		misses[y]--
		for k, miss := range misses {
			for f, v := range append(x.Values, 1) {
				gradient[f*p.Classes+k] += cost / 3.0 / float32(sizes[y]) * miss * v
			}
		}
	}
	assert.InDeltaSlice(t, make([]float32, len(gradient)), gradient, 1e-4)
}
