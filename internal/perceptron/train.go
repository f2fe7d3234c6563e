package perceptron

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/internal/simd"
)

// An Example is a set of inputs, with how much of each class it stands for.
// The sum of those amounts is its weight, and must be positive.
type Example struct {
	Inputs, Amounts []float32
}

// Weight returns the sum of e's amounts.
func (e Example) Weight() (sum float32) {
	for _, amount := range e.Amounts {
		sum += amount
	}
	return sum
}

// Settings say how to train.
type Settings struct {
	Inputs int // the number of each example's inputs to use
	Hidden int
	Steps  int     // of gradient descent
	Decay  float32 // the penalty on squared weights
	Noise  float32 // the standard deviation of what is added to the whitened inputs

	// Shrinkage runs from near 0, which whitens the inputs, to 1, which only standardises them.
	Shrinkage float64
	Seed      uint64
}

const (
	batch     = 64   // examples a step
	firstRate = 0.03 // the size of the first step; it falls evenly to zero
)

// Train minimises the weighted cross-entropy of the scores' softmax, by
// stochastic gradient descent with momentum. There must be an example.
func Train(ctx context.Context, examples []Example, s Settings) (*Net, error) {
	rng := rand.New(rand.NewPCG(s.Seed, 0))
	order := draw(examples, s.Steps*batch, rng)
	whitening, err := whiten(examples, order, s.Inputs, s.Shrinkage)
	if err != nil {
		return nil, err
	}
	whitened := whitening.apply(examples)
	t := newTrainer(s, len(examples[0].Amounts), rng)
	noise, noiseScale := gaussians(rng, 8*len(t.units.Data)), simd.Broadcast(s.Noise)

	for step := range s.Steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for row, i := range order[step*batch:][:batch] {
			copy(t.units.Row(row), whitened.Row(i)[:s.Inputs])
			t.examples[row] = examples[i]
		}
		start := rng.IntN(len(noise) - len(t.units.Data))
		simd.AddScaled(simd.Vecs(t.units.Data), &noiseScale, simd.Vecs(noise[start:]))
		for row := range batch {
			t.units.Row(row)[0] = 1
		}
		t.backpropagate()
		t.descend(firstRate*float32(s.Steps-step)/float32(s.Steps), s.Decay)
	}
	whitening.foldInto(t.net)
	return t.net, nil
}

// draw returns n indices of examples in a random order, each as often as its weight deserves.
func draw(examples []Example, n int, rng *rand.Rand) []int {
	var total, passed float64
	for _, e := range examples {
		total += float64(e.Weight())
	}
	order := make([]int, 0, n)
	for i, e := range examples {
		passed += float64(e.Weight())
		for len(order) < int(math.Round(passed/total*float64(n))) {
			order = append(order, i)
		}
	}
	rng.Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

func gaussians(rng *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(rng.NormFloat64())
	}
	return values
}

// A trainer holds a net, and the memory for one batch.
type trainer struct {
	net                *Net
	gradient, velocity []float32
	examples           [batch]Example

	units, scores, hiddenErrors simd.Matrix // a row for each example
	backward                    simd.Matrix // from the classes to the hidden units
}

func newTrainer(s Settings, classes int, rng *rand.Rand) *trainer {
	n := &Net{Inputs: s.Inputs, Hidden: s.Hidden, Classes: classes}
	n.Weights = make([]float32, n.numWeights())
	first, _ := n.layers(n.Weights)
	for i := range first.Data {
		first.Data[i] = float32(rng.NormFloat64() / math.Sqrt(float64(n.Inputs)))
	}
	matrix := func(rows, cols int) simd.Matrix { return simd.NewMatrix(make([]float32, rows*cols), cols) }
	return &trainer{
		net: n, gradient: make([]float32, len(n.Weights)), velocity: make([]float32, len(n.Weights)),
		units: matrix(batch, n.Units()), scores: matrix(batch, n.PaddedClasses()), hiddenErrors: matrix(batch, n.Hidden),
		backward: matrix(classes, n.Hidden),
	}
}

// backpropagate sets the gradient to that of the batch's mean loss.
func (t *trainer) backpropagate() {
	n := t.net
	n.ScoreRows(t.scores, t.units)
	errors := t.scores // the gradient by the scores takes their place
	for row, e := range t.examples {
		chances, weight := errors.Row(row)[:n.Classes], e.Weight()
		Softmax(chances)
		for class, amount := range e.Amounts {
			chances[class] = (chances[class] - amount/weight) / batch
		}
	}

	_, second := n.layers(n.Weights)
	for unit := range n.Hidden {
		for class, weight := range second.Row(n.Inputs + unit)[:n.Classes] {
			t.backward.Data[class*n.Hidden+unit] = weight
		}
	}
	simd.Multiply(t.hiddenErrors, errors.Part(0, 0, batch, n.Classes), t.backward)
	for row := range batch {
		keepActive(t.hiddenErrors.Row(row), t.units.Row(row)[n.Inputs:])
	}

	firstGradient, secondGradient := n.layers(t.gradient)
	simd.Multiply(firstGradient, t.units.Part(0, 0, batch, n.Inputs).T(), t.hiddenErrors)
	simd.Multiply(secondGradient, t.units.T(), errors)
}

// keepActive clears the errors of the units that are zero. It works on the
// bits, as no processor could predict the branch.
func keepActive(errors, units []float32) {
	for i, unit := range units {
		mask := uint32(-int32(math.Float32bits(unit)) >> 31)
		errors[i] = math.Float32frombits(math.Float32bits(errors[i]) & mask)
	}
}

// descend takes a step against the gradient, which it first shortens if it is long.
func (t *trainer) descend(rate, decay float32) {
	const momentum, longestGradient = 0.9, 2
	weights, velocity, gradient := simd.Vecs(t.net.Weights), simd.Vecs(t.velocity), simd.Vecs(t.gradient)
	var squares [1]simd.Vec
	simd.Dots(squares[:], gradient, 0, gradient)
	length := float32(math.Sqrt(float64(squares[0].Sum())))

	kept, gained := simd.Broadcast(momentum), simd.Broadcast(longestGradient/max(length, longestGradient))
	simd.Combine(velocity, &kept, velocity, &gained, gradient)
	kept, gained = simd.Broadcast(1-rate*decay/(1-momentum)), simd.Broadcast(-rate)
	simd.Combine(weights, &kept, weights, &gained, velocity)
}

// Softmax turns scores into probabilities, in place.
func Softmax(scores []float32) {
	const least = -20 // keeps the results far from subnormal numbers, which are slow
	best := slices.Max(scores)
	var sum float32
	for i, score := range scores {
		scores[i] = float32(math.Exp(float64(max(score-best, least))))
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
}
