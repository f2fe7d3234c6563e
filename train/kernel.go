package train

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"streamcode/classifier"
	"streamcode/internal/linalg"
	"streamcode/models"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// trainKernel returns a least-squares SVM on the profiles of f's crops, or nil
// if some class has no crop that is large enough to have one.
func trainKernel(f *fit, seed uint64) (*models.KernelClassifier, error) {
	const maxCrops, cost = 4000, 1e4
	crops := f.Train.Where(func(c sample.Crop) bool { return c.Len() >= models.MinPool })
	n := min(len(crops), maxCrops)
	problem := classifier.Problem{Classes: len(f.model.Classes)}
	var profiles [][]float32
	for i := range n {
		crop := crops[i*len(crops)/n]
		profiles = append(profiles, f.model.Pool(f.blocks.of(crop)).Profile())
		problem.Labels = append(problem.Labels, crop.Class)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(problem.Labels)))) < problem.Classes {
		return nil, nil
	}

	k := standardiser(profiles)
	for _, profile := range profiles {
		k.Standardise(profile)
	}
	k.Exemplars = exemplars(profiles, problem.Labels, problem.Classes, rand.New(rand.NewPCG(seed, 0)))
	problem.Features = len(k.Exemplars) / len(k.Centre)
	whitening, err := kernelWhitening(k, problem.Features)
	if err != nil {
		return nil, err
	}
	features := linalg.Products(k.Similarities(slices.Concat(profiles...)), whitening, problem.Features)
	for row := range slices.Chunk(features, problem.Features) {
		problem.Examples = append(problem.Examples, classifier.Dense(row))
	}
	l, err := classifier.LeastSquares(problem, cost)
	if err != nil {
		return nil, err
	}

	// Fold the whitening into the weights, but for the biases.
	weights := l.Weights()
	byClass := linalg.Transpose(weights[:problem.Features*problem.Classes], problem.Classes)
	copy(weights, linalg.Products(linalg.Transpose(whitening, problem.Features), byClass, problem.Features))
	k.Linear = classifier.NewLinear(problem.Classes, weights)
	return k, nil
}

// standardiser returns a classifier that has only its Centre and Scale.
func standardiser(profiles [][]float32) *models.KernelClassifier {
	k, column := new(models.KernelClassifier), make([]float64, len(profiles))
	for i := range profiles[0] {
		for j, profile := range profiles {
			column[j] = float64(profile[i])
		}
		mean, variance := stat.PopMeanVariance(column, nil)
		k.Centre = append(k.Centre, float32(mean))
		k.Scale = append(k.Scale, float32(1/math.Sqrt(variance+1e-7)))
	}
	return k
}

// exemplars clusters each class's profiles, and returns the centres at unit length.
func exemplars(profiles [][]float32, labels []int, numClasses int, rng *rand.Rand) (all []float32) {
	const maxExemplars, profilesEach, lloydRounds = 400, 2, 3
	length, byClass := len(profiles[0]), make([][]float32, numClasses)
	for i, profile := range profiles {
		byClass[labels[i]] = append(byClass[labels[i]], profile...)
	}
	for _, rows := range byClass {
		k := max(1, min(len(rows)/length/profilesEach, maxExemplars/numClasses))
		centres, _ := riemann.KMeans(rows, length, k, lloydRounds, rng)
		all = append(all, centres...)
	}
	for exemplar := range slices.Chunk(all, length) {
		linalg.Normalise(exemplar)
	}
	return all
}

// kernelWhitening returns U⁻ᵀ, where UᵀU is the table of similarities among k's n
// exemplars. It makes the SVM's regulariser that of the Gaussian kernel (Nyström's method).
func kernelWhitening(k *models.KernelClassifier, n int) ([]float32, error) {
	const jitter = 1e-3
	table := mat.NewSymDense(n, riemann.Convert[float64](k.Similarities(k.Exemplars)))
	for j := range n {
		table.SetSym(j, j, 1+jitter)
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(table) {
		return nil, errors.New("the exemplars' similarities are not positive definite")
	}
	var inverse mat.TriDense
	err := inverse.InverseTri(cholesky.RawU())
	return riemann.Convert[float32](mat.DenseCopyOf(inverse.T()).RawMatrix().Data), err
}
