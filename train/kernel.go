package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"streamcode/classifier"
	"streamcode/internal/linalg"
	"streamcode/models"
	"streamcode/plugins"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// A kernelProblem is what a models.KernelClassifier learns from: the crops, each pooled.
//
// Its similarities are whitened by their own table K = UᵀU among the exemplars,
// so that the classifier's regulariser is that of the Gaussian kernel (Nyström's method).
type kernelProblem struct {
	classifier.Problem
	solver    *classifier.LeastSquares
	kernel    models.KernelClassifier
	whitening []float32 // U⁻ᵀ
}

// newKernelProblem takes the number of pictures of each class. It returns nil
// if a class has no crop that is large enough.
func newKernelProblem(f *fit, pictures []int, seed uint64) *kernelProblem {
	const maxCrops = 4000
	p := &kernelProblem{Problem: classifier.Problem{Classes: len(pictures)}}
	crops := f.Train.Where(func(c sample.Crop) bool { return c.Len() >= models.MinPool })
	var pools []*models.Pool
	var profiles [][]float32
	for i := range min(len(crops), maxCrops) {
		crop := crops[i*len(crops)/min(len(crops), maxCrops)]
		pools = append(pools, f.model.Pool(f.blocks.of(crop)))
		profiles = append(profiles, pools[i].Profile())
		p.Labels = append(p.Labels, crop.Class)
	}
	if len(slices.Compact(slices.Clone(p.Labels))) < p.Classes {
		return nil
	}
	p.standardise(profiles, f.model.Descriptor)
	if !p.chooseExemplars(profiles, rand.New(rand.NewPCG(seed, 0))) {
		return nil
	}
	n := len(p.kernel.Exemplars) / len(profiles[0])
	whitened := linalg.Products(p.kernel.Similarities(slices.Concat(profiles...)), p.whitening, n)
	for i, pool := range pools {
		code := pool.RootCode()
		blas32.Scal(codeWeight, linalg.Vector(code))
		p.Examples, p.Features = append(p.Examples, classifier.Dense(slices.Concat(whitened[i*n:][:n], code))), n+len(code)
	}
	// Each class has as many crops as any other. One with more pictures behind
	// them counts for more, though not so much more as to drown a rare one.
	importance := make([]float64, p.Classes)
	for class, count := range pictures {
		importance[class] = float64(min(count, 5*slices.Min(pictures)))
	}
	p.solver = classifier.NewLeastSquares(p.Problem, importance)
	return p
}

// codeWeight is the length of the pooled code beside that of the similarities.
const codeWeight = 0.1

// standardise sets the profiles' centre and scale, and applies them. Colour
// counts for more than its few coordinates would, and variances for less than means.
func (p *kernelProblem) standardise(profiles [][]float32, d models.Descriptor) {
	shares := map[plugins.PixelFormat][2]float64{plugins.Grey: {1, 0.5}, plugins.BGR: {0.6, 0.1}}
	var formats []plugins.PixelFormat // of each tangent coordinate
	counts := map[plugins.PixelFormat]float64{}
	for _, e := range d {
		_, dim := models.ManifoldOf(e.Spec).Dims()
		formats = append(formats, slices.Repeat([]plugins.PixelFormat{e.Pixels}, dim*len(e.Scales))...)
		counts[e.Pixels] += float64(dim * len(e.Scales))
	}
	column := make([]float64, len(profiles))
	for i := range 2 * len(formats) {
		for k, profile := range profiles {
			column[k] = float64(profile[i])
		}
		mean, variance := stat.PopMeanVariance(column, nil)
		format := formats[i%len(formats)]
		p.kernel.Centre = append(p.kernel.Centre, float32(mean))
		p.kernel.Scale = append(p.kernel.Scale, float32(math.Sqrt(shares[format][i/len(formats)]/counts[format]/(variance+1e-7))))
	}
	for _, profile := range profiles {
		p.kernel.Standardise(profile)
	}
}

// chooseExemplars clusters each class's profiles, and reports whether K has a factor.
func (p *kernelProblem) chooseExemplars(profiles [][]float32, rng *rand.Rand) bool {
	const maxExemplars, cropsEach, lloydRounds, jitter = 400, 2, 3, 1e-3
	length := len(profiles[0])
	for from, to := 0, 0; from < len(profiles); from = to {
		for to < len(profiles) && p.Labels[to] == p.Labels[from] {
			to++
		}
		k := max(1, min((to-from)/cropsEach, maxExemplars/p.Classes))
		centres, _ := riemann.KMeans(slices.Concat(profiles[from:to]...), length, k, lloydRounds, rng)
		p.kernel.Exemplars = append(p.kernel.Exemplars, centres...)
	}
	for exemplar := range slices.Chunk(p.kernel.Exemplars, length) {
		linalg.Normalise(exemplar)
	}
	n := len(p.kernel.Exemplars) / length
	table := mat.NewSymDense(n, riemann.Convert[float64](p.kernel.Similarities(p.kernel.Exemplars)))
	for j := range n {
		table.SetSym(j, j, 1+jitter)
	}
	var cholesky mat.Cholesky
	var inverse mat.TriDense
	if !cholesky.Factorize(table) || inverse.InverseTri(cholesky.RawU()) != nil {
		return false
	}
	p.whitening = riemann.Convert[float32](mat.DenseCopyOf(inverse.T()).RawMatrix().Data)
	return true
}

// solve returns the classifier for a cost, which takes plain features.
func (p *kernelProblem) solve(cost float64) (*models.KernelClassifier, error) {
	l, err := p.solver.Train(cost)
	if err != nil {
		return nil, err
	}
	weights, n := l.Weights(), len(p.kernel.Exemplars)/len(p.kernel.Centre)
	copy(weights, linalg.Products(linalg.Transpose(p.whitening, n), linalg.Transpose(weights[:n*p.Classes], p.Classes), n))
	for i := n * p.Classes; i < p.Features*p.Classes; i++ {
		weights[i] *= codeWeight
	}
	kernel := p.kernel
	kernel.Linear = classifier.NewLinear(p.Classes, weights)
	return &kernel, nil
}
