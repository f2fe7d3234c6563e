package classifier

import (
	"context"
	"math/rand/v2"
	"slices"

	"streamcode/internal/simd"
)

// A Problem is a set of labelled examples.
type Problem struct {
	Classes, Features int
	Examples          []Vector
	Labels            []int // for each example, from 0 to Classes−1
}

// Train returns the classifier that a Trainer finds for one cost.
func Train(ctx context.Context, p Problem, cost float64) (*Linear, error) {
	return NewTrainer(p).Train(ctx, cost)
}

// A Trainer minimises Weston and Watkins's objective with a squared hinge,
//
//	½ Σₖ ‖wₖ‖² + Σᵢ Cᵢ Σ_{k≠yᵢ} max(0, 1 − ⟨w_yᵢ − wₖ, xᵢ⟩)²,
//
// by coordinate descent on its dual, with x extended by a constant 1. Cᵢ is the
// cost divided by the size of example i's class, so that every class counts
// alike, and a cost means the same however many examples there are.
// The same problem always gives the same classifier.
type Trainer struct {
	// Tolerance ends training when the root mean square error in the margins
	// that matter is below it. MaxPasses ends it in any case.
	Tolerance float32
	MaxPasses int

	problem Problem
	linear  *Linear
	duals   []float32 // a row of one a class for each example
	norms   []float32 // ‖xᵢ‖²
	sizes   []float32 // of the classes
	rng     *rand.Rand
	scores  []float32
	change  []simd.Vec
}

// NewTrainer prepares to train on p.
func NewTrainer(p Problem) *Trainer {
	t := &Trainer{
		Tolerance: 0.05, MaxPasses: 40,
		problem: p, linear: newLinear(p.Classes, p.Features), rng: rand.New(rand.NewPCG(0, 0)),
		duals: make([]float32, len(p.Examples)*p.Classes), norms: make([]float32, len(p.Examples)),
		sizes: make([]float32, p.Classes), change: make([]simd.Vec, simd.Groups(p.Classes)),
	}
	summed := make([]float32, p.Features)
	for i, x := range p.Examples {
		t.sizes[p.Labels[i]]++
		t.norms[i] = 1
		for k, f := range x.Features {
			summed[f] += x.Values[k]
		}
		for _, f := range x.Features {
			t.norms[i] += summed[f] * summed[f]
			summed[f] = 0
		}
	}
	return t
}

// Train solves the problem for a cost, starting from the last solution.
// A higher cost fits the examples more closely.
func (t *Trainer) Train(ctx context.Context, cost float64) (*Linear, error) {
	var active []int32
	for pass := range t.MaxPasses {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// Examples that are well clear of the margin sit out most passes.
		everyone := pass%8 == 0 || len(active) == 0
		if everyone {
			active = active[:0]
			for i := range t.problem.Examples {
				active = append(active, int32(i))
			}
		}
		t.rng.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		var squaredErrors float32
		active = slices.DeleteFunc(active, func(i int32) bool {
			squared, idle := t.visit(int(i), float32(cost))
			squaredErrors += squared
			return idle
		})
		if squaredErrors <= t.Tolerance*t.Tolerance*float32(len(active)) {
			if everyone {
				break
			}
			active = active[:0]
		}
	}
	return &Linear{t.linear.classes, t.linear.width, slices.Clone(t.linear.table)}, nil
}

// visit optimises example i's dual variables, one after another. It returns the
// sum of their squared projected gradients, and whether the example is idle.
func (t *Trainer) visit(i int, cost float32) (squared float32, idle bool) {
	x, label, norm := t.problem.Examples[i], t.problem.Labels[i], t.norms[i]
	t.scores = t.linear.Scores(t.scores, x)
	duals, change := t.duals[i*t.problem.Classes:][:t.problem.Classes], simd.Floats(t.change)
	ridge := t.sizes[label] / (2 * cost)
	rate, own := 1/(2*norm+ridge), t.scores[label]
	clear(change)
	idle = true
	for k, dual := range duals {
		gradient := own - t.scores[k] - 1 + ridge*dual
		if k == label || (dual == 0 && gradient > 0.25) {
			continue
		}
		idle = false
		if dual == 0 && gradient >= 0 {
			continue
		}
		step := max(-dual, -gradient*rate)
		duals[k] += step
		change[k] = -step
		change[label] += step
		own += step * norm
		squared += gradient * gradient
	}
	if squared > 0 {
		simd.AddToRows(t.change, t.linear.table, x.Features, x.Values)
		biases := t.linear.row(t.problem.Features)
		for k := range biases {
			biases[k] += change[k]
		}
	}
	return squared, idle
}
