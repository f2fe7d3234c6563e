package baseline

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"streamcode/classifier"
	"streamcode/internal/parallel"
	"streamcode/internal/sparse"
)

// SVM is a linear SVM on the points' numbers, as if space were flat.
// It picks their scaling and its cost.
func SVM(ctx context.Context, p Points, _ uint64) (Predictor, error) {
	var candidates []representation
	for _, scaling := range scalings(p.size()) {
		candidates = append(candidates, func(_ context.Context, learn Points) (encoder, int, error) {
			scale, err := scaling(learn)
			return func(x []float32) classifier.Vector { return classifier.Dense(scale(x)) }, p.size(), err
		})
	}
	return fitBest(ctx, p, candidates)
}

// KSVD is a linear SVM on OMP codes over a dictionary that K-SVD learns, as if
// space were flat. It picks the points' scaling, the number of atoms, the
// number in a code, and its cost. As with the paper preset, the SVM sees the
// weighted sum of a code's atoms beside the code, which keeps it linear in the code.
func KSVD(ctx context.Context, p Points, seed uint64) (Predictor, error) {
	var candidates []representation
	for _, scaling := range scalings(p.size()) {
		for _, perClass := range []int{2, 5} {
			for _, sparsity := range []int{4, 15} {
				candidates = append(candidates, ompCodes(scaling, perClass, sparsity, seed))
			}
		}
	}
	return fitBest(ctx, p, candidates)
}

func ompCodes(s scaling, perClass, sparsity int, seed uint64) representation {
	const rounds, maxAtoms, maxPoints, codeWeight = 10, 2000, 5000, 0.5
	return func(ctx context.Context, learn Points) (encoder, int, error) {
		scale, err := s(learn)
		if err != nil {
			return nil, 0, err
		}
		k := min(perClass*learn.Classes, maxAtoms, len(learn.Labels))
		atoms, err := sparse.KSVD(ctx, scale(learn.subsample(maxPoints).Values), learn.size(), k, sparsity, rounds, rand.New(rand.NewPCG(seed, 0)))
		if err != nil {
			return nil, 0, err
		}
		dictionary := sparse.NewDictionary(atoms, learn.size())
		pursuits := &sync.Pool{New: func() any { return dictionary.NewPursuit() }}
		return func(x []float32) classifier.Vector {
			pursuit := pursuits.Get().(*sparse.Pursuit)
			defer pursuits.Put(pursuit)
			members, weights := pursuit.OMP(scale(x), sparsity)
			features := classifier.Dense(make([]float32, len(x)))
			for i, j := range members {
				blas.Saxpy(len(x), weights[i], atoms[int(j)*len(x):], 1, features.Values, 1)
				features.Features = append(features.Features, int32(len(x))+j)
				features.Values = append(features.Values, codeWeight*weights[i])
			}
			return features
		}, learn.size() + k, nil
	}
}

// An encoder returns what a classifier sees of one point.
type encoder func(x []float32) classifier.Vector

// A representation learns an encoder, which gives so many features.
type representation func(ctx context.Context, learn Points) (e encoder, features int, err error)

// costs are the SVM's to choose from, rising.
var costs = []float64{3, 30, 300, 3000, 30000}

// fitBest cross-validates every representation at every cost, and fits the best pair to all points.
func fitBest(ctx context.Context, p Points, candidates []representation) (Predictor, error) {
	const validateOn = 3000 // points
	some := p.subsample(validateOn)
	var mu sync.Mutex
	right := make([]int, len(candidates)*len(costs))
	err := parallel.For(ctx, len(candidates)*folds, func(job int) error {
		learn, heldOut := some.divide(job % folds)
		predictors, err := fit(ctx, learn, candidates[job/folds], costs)
		for c, predict := range predictors {
			classes := predict(heldOut.Values)
			mu.Lock()
			for i, class := range classes {
				if class == heldOut.Labels[i] {
					right[job/folds*len(costs)+c]++
				}
			}
			mu.Unlock()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	candidate, cost := best(right)/len(costs), best(right)%len(costs)
	predictors, err := fit(ctx, p, candidates[candidate], costs[:cost+1])
	if err != nil {
		return nil, err
	}
	return predictors[cost], nil
}

// fit returns a Predictor for each cost. Each starts from the one before.
func fit(ctx context.Context, p Points, r representation, costs []float64) ([]Predictor, error) {
	encode, features, err := r(ctx, p)
	if err != nil {
		return nil, err
	}
	size, problem := p.size(), classifier.Problem{Classes: p.Classes, Features: features, Labels: p.Labels}
	for x := range slices.Chunk(p.Values, size) {
		problem.Examples = append(problem.Examples, encode(x))
	}
	trainer := classifier.NewTrainer(problem)
	predictors := make([]Predictor, len(costs))
	for c, cost := range costs {
		linear, err := trainer.Train(ctx, cost)
		if err != nil {
			return nil, err
		}
		predictors[c] = func(points []float32) (classes []int) {
			for x := range slices.Chunk(points, size) {
				classes = append(classes, linear.Predict(encode(x)))
			}
			return classes
		}
	}
	return predictors, nil
}
