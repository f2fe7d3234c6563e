package train

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"streamcode/classifier"
	"streamcode/internal/linalg"
	"streamcode/models"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// maxExemplars bounds the time of trainKernel, which grows as its cube. Each class needs one.
const maxExemplars = 400

// kernelLoses reports whether f's kernel classifier labels the held-out crops
// clearly worse than the mean of their blocks' scores does. That happens with
// many classes, which then have few crops and exemplars each.
func (f *fit) kernelLoses() bool {
	const clearly = 0.05
	if f.model.Kernel == nil {
		return false
	}
	model, without := *f.model, *f
	model.Kernel, without.model = nil, &model
	return without.scoreCrops().merit() > f.scoreCrops().merit()+clearly
}

// trainKernel returns a least-squares SVM on the profiles of f's crops, or nil
// if some class has no crop that is large enough to have one.
func trainKernel(f *fit, seed uint64) (*models.KernelClassifier, error) {
	const maxCrops, cost = 4000, 1e4
	crops := f.Train.Where(func(c sample.Crop) bool { return c.Len() >= models.MinPool })
	problem := classifier.Problem{Classes: len(f.model.Classes)}
	var profiles []float32 // end to end
	for _, crop := range spreadOut(crops, maxCrops) {
		profiles = append(profiles, f.model.Pool(f.blocks.of(crop)).Profile()...)
		problem.Labels = append(problem.Labels, crop.Class)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(problem.Labels)))) < problem.Classes {
		return nil, nil
	}

	length := len(profiles) / len(problem.Labels)
	k := standardiser(profiles, length)
	byClass := make([][]float32, problem.Classes)
	for i, class := range problem.Labels {
		profile := profiles[i*length:][:length]
		k.Standardise(profile)
		byClass[class] = append(byClass[class], profile...)
	}
	k.Exemplars = exemplars(byClass, length, rand.New(rand.NewPCG(seed, 0)))
	problem.Features = len(k.Exemplars) / length
	whitening, err := kernelWhitening(k, problem.Features)
	if err != nil {
		return nil, err
	}
	features := linalg.Products(k.Similarities(profiles), whitening, problem.Features)
	for row := range slices.Chunk(features, problem.Features) {
		problem.Examples = append(problem.Examples, classifier.Dense(row))
	}
	l, err := classifier.LeastSquares(problem, cost)
	if err != nil {
		return nil, err
	}

	// Fold the whitening into the weights, but for the biases.
	weights := l.Weights()
	columns := linalg.Transpose(weights[:problem.Features*problem.Classes], problem.Classes)
	copy(weights, linalg.Products(linalg.Transpose(whitening, problem.Features), columns, problem.Features))
	k.Linear = classifier.NewLinear(problem.Classes, weights)
	return k, nil
}

// standardiser returns a classifier that has only its Centre and Scale.
func standardiser(profiles []float32, length int) *models.KernelClassifier {
	means, variances := linalg.ColumnMoments(profiles, length)
	k := &models.KernelClassifier{Centre: riemann.Convert[float32](means)}
	for _, variance := range variances {
		k.Scale = append(k.Scale, float32(1/math.Sqrt(variance+1e-7)))
	}
	return k
}

// exemplars clusters each class's profiles, and returns the centres at unit length.
func exemplars(byClass [][]float32, length int, rng *rand.Rand) (all []float32) {
	const profilesEach, lloydRounds = 2, 3
	for _, rows := range byClass {
		k := max(1, min(len(rows)/length/profilesEach, maxExemplars/len(byClass)))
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
