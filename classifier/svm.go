package classifier

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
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
	weights  *byClass
	rng      *rand.Rand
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

// NewTrainer prepares to train on p.
func NewTrainer(p Problem) *Trainer {
	t := &Trainer{
		Tolerance: 0.05, MaxPasses: 40, rng: rand.New(rand.NewPCG(0, 0)),
		examples: make([]example, len(p.Examples)), sizes: make([]float32, p.Classes), weights: newByClass(p),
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
	var active []*example // those that have rivals
	var scores []float32
	for pass := range t.MaxPasses {
		var allClasses *Linear // set on a pass that scores all classes
		if pass%8 == 0 || len(active) == 0 {
			allClasses, active = t.weights.linear(), active[:0]
			for i := range t.examples {
				active = append(active, &t.examples[i])
			}
		}
		t.rng.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		var squaredErrors float32
		for some := range slices.Chunk(active, 1024) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for _, e := range some {
				if allClasses != nil {
					scores = allClasses.Scores(scores, e.Vector)
					e.findRivals(scores)
				}
				squaredErrors += t.visit(e, float32(cost), allClasses)
			}
		}
		active = slices.DeleteFunc(active, func(e *example) bool { return len(e.rivals) == 0 })
		if squaredErrors <= t.Tolerance*t.Tolerance*float32(len(active)) {
			if allClasses != nil {
				break
			}
			active = active[:0]
		}
	}
	return t.weights.linear(), nil
}

// findRivals adds the classes that score near e's own. It overwrites scores.
func (e *example) findRivals(scores []float32) {
	least := scores[e.label] - 1 - clearance
	scores[e.label] = -math.MaxFloat32
	for _, r := range e.rivals {
		scores[r.class] = -math.MaxFloat32
	}
	for class, score := range scores {
		if score >= least {
			e.rivals = append(e.rivals, rival{class: int32(class)})
		}
	}
}

// visit optimises e's dual variables, one after another, and drops the rivals
// that are well clear. It returns the sum of the squared projected gradients.
// It keeps the weights of allClasses, which may be nil, equal to the trainer's.
func (t *Trainer) visit(e *example, cost float32, allClasses *Linear) (squared float32) {
	if len(e.rivals) == 0 {
		return 0
	}
	add := func(class int, step float32) {
		t.weights.add(class, step, e.Vector)
		if allClasses != nil {
			allClasses.add(class, step, e.Vector)
		}
	}
	ridge := t.sizes[e.label] / (2 * cost)
	rate, own, kept := 1/(2*e.norm+ridge), t.weights.score(e.label, e.Vector), e.rivals[:0]
	var total float32
	for _, r := range e.rivals {
		gradient := own + total*e.norm - t.weights.score(int(r.class), e.Vector) - 1 + ridge*r.dual
		if r.dual == 0 && gradient > clearance {
			continue
		}
		if r.dual > 0 || gradient < 0 {
			step := max(-r.dual, -gradient*rate)
			add(int(r.class), -step)
			r.dual += step
			total += step
			squared += gradient * gradient
		}
		kept = append(kept, r)
	}
	e.rivals = kept
	if total != 0 {
		add(e.label, total)
	}
	return squared
}
