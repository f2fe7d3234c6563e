package classifier

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/internal/order"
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
	t := NewTrainer(p)
	if err := t.solve(ctx, float32(cost)); err != nil {
		return nil, err
	}
	return t.weights.addDenseTo(t.weights.sparse), nil
}

// A Trainer minimises Weston and Watkins's objective with a squared hinge,
//
//	½ Σₖ ‖wₖ‖² + Σᵢ Cᵢ Σ_{k≠yᵢ} max(0, 1 − ⟨w_yᵢ − wₖ, xᵢ⟩)²,
//
// by coordinate descent on its dual, with x extended by a constant 1. Cᵢ is the
// cost divided by the size of example i's class, so that every class counts
// alike, and a cost means the same however many examples there are.
// The same problem always gives the same classifier.
//
// An example has few rivals: classes that score near its own. Only they have
// dual variables, and only every eighth pass scores all classes to find new
// ones. So the other passes take about as long for any number of classes.
type Trainer struct {
	// Tolerance ends training when the root mean square error in the margins
	// that matter is below it. MaxPasses ends it in any case.
	Tolerance float32
	MaxPasses int

	examples []example
	sizes    []float32 // of the classes
	weights  *weights
	rng      *rand.Rand

	// Scratch space.
	classes []int32
	scores  []float32
}

type example struct {
	Vector
	label  int
	norm   float32 // ‖x‖²
	rivals []rival
}

type rival struct {
	class int32
	dual  float32
}

// clearance is how far past the margin a class stops being a rival.
const clearance = 0.25

// maxNewRivals is the most that one pass gives an example. At the start, all classes score alike.
const maxNewRivals = 8

// NewTrainer prepares to train on p.
func NewTrainer(p Problem) *Trainer {
	t := &Trainer{
		Tolerance: 0.05, MaxPasses: 40, rng: rand.New(rand.NewPCG(0, 0)),
		examples: make([]example, len(p.Examples)), sizes: make([]float32, p.Classes), weights: newWeights(p),
	}
	summed := make([]float32, p.Features)
	for i, x := range p.Examples {
		e := example{Vector: x, label: p.Labels[i], norm: 1}
		for k, f := range x.Features {
			summed[f] += x.Values[k]
		}
		for _, f := range x.Features {
			e.norm += summed[f] * summed[f]
			summed[f] = 0
		}
		t.examples[i] = e
		t.sizes[e.label]++
	}
	return t
}

// Train solves the problem for a cost, starting from the last solution.
// A higher cost fits the examples more closely.
func (t *Trainer) Train(ctx context.Context, cost float64) (*Linear, error) {
	if err := t.solve(ctx, float32(cost)); err != nil {
		return nil, err
	}
	return t.weights.addDenseTo(t.weights.sparse.clone()), nil
}

func (t *Trainer) solve(ctx context.Context, cost float32) error {
	const searchEvery = 8 // passes
	var active []*example // those that have rivals
	for pass := range t.MaxPasses {
		search := pass%searchEvery == 0 || len(active) == 0
		if search {
			active = active[:0]
			for i := range t.examples {
				active = append(active, &t.examples[i])
			}
		}
		t.rng.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		squaredErrors, err := t.pass(ctx, active, cost, search)
		if err != nil {
			return err
		}
		active = slices.DeleteFunc(active, func(e *example) bool { return len(e.rivals) == 0 })
		if squaredErrors <= t.Tolerance*t.Tolerance*float32(len(active)) {
			if search {
				break
			}
			active = active[:0]
		}
	}
	return nil
}

// pass visits each of some examples. If search is set, it first looks for
// their new rivals. It returns the sum of the squared projected gradients.
func (t *Trainer) pass(ctx context.Context, examples []*example, cost float32, search bool) (squaredErrors float32, err error) {
	for batch := range slices.Chunk(examples, simd.Lanes) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if search {
			scores := t.weights.scoreAll(batch)
			for i, e := range batch {
				t.findRivals(e, scores.Row(i))
			}
		}
		for _, e := range batch {
			squaredErrors += t.visit(e, cost)
		}
	}
	return squaredErrors, nil
}

// findRivals adds the classes that score highest, if they come near e's own. It overwrites scores.
func (t *Trainer) findRivals(e *example, scores []float32) {
	least := scores[e.label] - 1 - clearance
	scores[e.label] = -math.MaxFloat32
	for _, r := range e.rivals {
		scores[r.class] = -math.MaxFloat32
	}
	t.classes = order.Largest(t.classes, scores, maxNewRivals, least)
	e.rivals = slices.Grow(e.rivals, len(t.classes))
	for _, class := range t.classes {
		e.rivals = append(e.rivals, rival{class: class})
	}
}

// visit optimises e's dual variables, one after another, and drops the rivals
// that are well clear. It returns the sum of the squared projected gradients.
func (t *Trainer) visit(e *example, cost float32) (squared float32) {
	if len(e.rivals) == 0 {
		return 0
	}
	t.classes = append(t.classes[:0], int32(e.label))
	for _, r := range e.rivals {
		t.classes = append(t.classes, r.class)
	}
	t.scores = t.weights.scoreSome(t.scores, t.classes, e.Vector)
	own, rivals := t.scores[0], t.scores[1:]

	ridge := t.sizes[e.label] / (2 * cost)
	rate := 1 / (2*e.norm + ridge)
	kept := e.rivals[:0]
	var total float32 // of the steps, which e's own class has yet to take
	for i, r := range e.rivals {
		gradient := own + total*e.norm - rivals[i] - 1 + ridge*r.dual
		if r.dual == 0 && gradient > clearance {
			continue
		}
		if r.dual > 0 || gradient < 0 {
			step := max(-r.dual, -gradient*rate)
			t.weights.add(int(r.class), -step, e.Vector)
			r.dual += step
			total += step
			squared += gradient * gradient
		}
		kept = append(kept, r)
	}
	e.rivals = kept
	if total != 0 {
		t.weights.add(e.label, total, e.Vector)
	}
	return squared
}
