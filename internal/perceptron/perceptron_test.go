package perceptron

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/internal/simd"
)

var settings = Settings{Inputs: 3, Hidden: 16, Steps: 1500, Decay: 1e-3, Shrinkage: 0.1}

func chancesOf(n *Net, inputs []float32) []float32 {
	chances := scoresOf(n, inputs...)
	Softmax(chances)
	return chances
}

// The inputs are far from the origin and of unlike scales, which the returned net must take as they are.
func TestLearnsWhatNoLineSeparates(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	examples := make([]Example, 2000)
	for i := range examples {
		x, y := float32(rng.NormFloat64()), float32(rng.NormFloat64())
		examples[i] = Example{Inputs: []float32{1, 50 + 20*x, y/10 - 3}, Amounts: []float32{1, 0}}
		if x*y < 0 {
			slices.Reverse(examples[i].Amounts)
		}
	}
	net, err := Train(t.Context(), examples[:1000], settings)
	require.NoError(t, err)
	require.True(t, net.Fits(3, 2))

	right := 0
	for _, e := range examples[1000:] {
		if chancesOf(net, e.Inputs)[slices.Index(e.Amounts, 1)] > 0.5 {
			right++
		}
	}
	require.Greater(t, right, 950)
}

func TestChancesFollowTheAmounts(t *testing.T) {
	inputs := []float32{1, 2, 3}
	examples := []Example{{inputs, []float32{6, 0, 1}}, {inputs, []float32{0, 3, 0}}}
	net, err := Train(t.Context(), examples, settings)
	require.NoError(t, err)
	require.InDeltaSlice(t, []float32{0.6, 0.3, 0.1}, chancesOf(net, inputs), 0.02)

	const log2, log6 = 0.693, 1.792
	require.InDeltaSlice(t, []float32{0.33, 0.33, 0.33}, chancesOf(net.Shifted([]float32{0, log2, log6}), inputs), 0.03)
}

func randomNet(hidden int, seed uint64) *Net {
	n := &Net{Inputs: 3, Hidden: hidden, Classes: 2}
	n.Weights = gaussians(rand.New(rand.NewPCG(seed, 0)), n.numWeights())
	return n
}

func scoresOf(n *Net, inputs ...float32) []float32 {
	units, scores := make([]float32, n.Units()), make([]float32, n.PaddedClasses())
	copy(units, inputs)
	n.ScoreRows(simd.NewMatrix(scores, len(scores)), simd.NewMatrix(units, len(units)))
	return scores[:n.Classes]
}

func TestRearrangingKeepsTheScores(t *testing.T) {
	net := randomNet(8, 1)
	want := scoresOf(net, 1, 2, 3)
	got := scoresOf(net.Rearranged([]int{0, -1, 2, 1}, []int{1, -1, 0}), 1, 99, 3, 2)
	require.InDeltaSlice(t, []float32{want[1], 0, want[0]}, got, 1e-4)
}

func TestMeanAveragesTheScores(t *testing.T) {
	a, b := randomNet(8, 1), randomNet(16, 2)
	x, y := scoresOf(a, 1, 2, 3), scoresOf(b, 1, 2, 3)
	require.InDeltaSlice(t, []float32{(x[0] + y[0]) / 2, (x[1] + y[1]) / 2}, scoresOf(Mean(a, b), 1, 2, 3), 1e-4)
}
