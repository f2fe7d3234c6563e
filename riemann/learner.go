package riemann

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"streamcode/internal/parallel"
	"streamcode/internal/scratch"
)

// A Learner improves a dictionary for a set of points, on all cores.
//
// Each round codes the points, moves the atoms along geodesics down the
// gradient of the summed objective, and puts atoms that no code uses onto the
// points that are coded worst. A point keeps its old code unless the new one is
// better, and a line search guards the move, so the objective never rises.
type Learner struct {
	dictionary Dictionary
	coding     Coding
	points     []float64
	size, dim  int

	codes      []Code
	objectives []float64 // for each point
}

// NewLearner prepares to learn for the Affine rule. Its rounds change d's atoms in place.
func NewLearner(d Dictionary, c Coding, points []float64) *Learner {
	size, dim := d.Manifold.Dims()
	n := count(points, size)
	c.Pool = 0
	return &Learner{d, c, points, size, dim, make([]Code, n), slices.Repeat([]float64{math.Inf(1)}, n)}
}

// Round does one round, and returns the mean objective of a point after it.
func (l *Learner) Round(ctx context.Context) (float64, error) {
	if err := l.recode(ctx); err != nil {
		return 0, err
	}
	gradient, err := l.gradient(ctx)
	if err != nil {
		return 0, err
	}
	curvature := l.curvature()
	if err := l.descend(ctx, gradient, curvature); err != nil {
		return 0, err
	}
	l.reseedUnused(curvature)
	return floats.Sum(l.objectives) / float64(len(l.codes)), nil
}

func (l *Learner) point(i int) []float64 { return row(l.points, i, l.size) }

func (l *Learner) recode(ctx context.Context) error {
	coder, err := NewCoder(l.dictionary, l.coding)
	if err != nil {
		return err
	}
	return parallel.Split(ctx, len(l.codes), func(_, from, to int) {
		var codes Codes
		coder.Encode(&codes, Convert[float32](l.points[from*l.size:to*l.size]))
		for i := from; i < to; i++ {
			code := codes.At(i - from)
			if objective := l.coding.Objective(l.dictionary, l.point(i), code); objective < l.objectives[i] {
				l.codes[i], l.objectives[i] = code, objective
			}
		}
	})
}

// gradient returns the gradient of the summed objective, a tangent at each atom. For one
// point, it is the pullback of 2wⱼ·Σwt + 2μ|wⱼ|·tⱼ, with tⱼ = logₓ(aⱼ).
func (l *Learner) gradient(ctx context.Context) ([]float64, error) {
	var sums [parallel.Parts][]float64
	err := parallel.Split(ctx, len(l.codes), func(part, from, to int) {
		sums[part] = make([]float64, l.dictionary.Len()*l.dim)
		var pulled []float64
		for i := from; i < to; i++ {
			code := l.codes[i]
			_, logs, residual := l.coding.evaluate(l.dictionary, l.point(i), code)
			for j, w := range Convert[float64](code.Weights) {
				floats.Scale(2*l.coding.Locality*math.Abs(w), row(logs, j, l.dim))
				floats.AddScaled(row(logs, j, l.dim), 2*w, residual)
			}
			pulled = scratch.Resize(pulled, len(logs))
			l.dictionary.Manifold.Pullback(pulled, l.point(i), l.dictionary.support(code), logs)
			for j, atom := range code.Atoms {
				floats.Add(row(sums[part], int(atom), l.dim), row(pulled, j, l.dim))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, sum := range sums[1:] {
		floats.Add(sums[0], sum)
	}
	return sums[0], nil
}

// curvature bounds the objective's second derivative for each atom, were space
// flat and all atoms moving together. It is zero for an atom that is not used.
func (l *Learner) curvature() []float64 {
	curvature := make([]float64, l.dictionary.Len())
	for _, code := range l.codes {
		weights := Convert[float64](code.Weights)
		mass := floats.Norm(weights, 1)
		for j, w := range weights {
			curvature[code.Atoms[j]] += 2 * math.Abs(w) * (mass + l.coding.Locality)
		}
	}
	return curvature
}

// descend halves its step until Armijo's condition holds, and does not move the atoms if it never does.
func (l *Learner) descend(ctx context.Context, gradient, curvature []float64) error {
	trial := Dictionary{l.dictionary.Manifold, slices.Clone(l.dictionary.Atoms)}
	objectives, move := make([]float64, len(l.codes)), make([]float64, l.dim)
	for step := 1.9; step > 1e-3; step /= 2 { // just short of 2, where a flat space would stop gaining
		var promised float64
		for j, c := range curvature {
			if g := row(gradient, j, l.dim); c > 0 {
				promised -= floats.Dot(g, floats.ScaleTo(move, -step/c, g))
				trial.Manifold.Exp(trial.Atom(j), l.dictionary.Atom(j), move)
			}
		}
		err := parallel.Split(ctx, len(l.codes), func(_, from, to int) {
			for i := from; i < to; i++ {
				objectives[i] = l.coding.Objective(trial, l.point(i), l.codes[i])
			}
		})
		if err != nil {
			return err
		}
		if floats.Sum(objectives) <= floats.Sum(l.objectives)-0.1*promised {
			copy(l.dictionary.Atoms, trial.Atoms)
			l.objectives = objectives
			break
		}
	}
	return nil
}

// reseedUnused moves unused atoms onto the points that are coded worst, which changes no code's objective.
func (l *Learner) reseedUnused(curvature []float64) {
	worst := make([]int, len(l.codes))
	for i := range worst {
		worst[i] = i
	}
	slices.SortStableFunc(worst, func(i, j int) int { return cmp.Compare(l.objectives[j], l.objectives[i]) })
	for j, c := range curvature {
		if c == 0 && len(worst) > 0 {
			copy(l.dictionary.Atom(j), l.point(worst[0]))
			worst = worst[1:]
		}
	}
}
