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
)

// A frameProblem is what a FrameClassifier learns from: the views, each pooled.
//
// Its likenesses are whitened by their own table K = UᵀU among the exemplars,
// so that the classifier's regulariser is that of the Gaussian kernel (Nyström's method).
type frameProblem struct {
	classifier.Problem
	solver    *classifier.LeastSquares
	frame     models.FrameClassifier
	whitening []float32 // U⁻ᵀ
}

// frameProblem returns nil if the block classifier is to label frames too, as
// where one picture of a class says nothing of how its pictures vary.
func (t *fit) frameProblem(seed uint64) *frameProblem {
	const maxViews = 4000
	p := &frameProblem{Problem: classifier.Problem{Classes: len(t.pictures)}}
	if t.model.Chart == nil || t.model.Rule != riemann.Affine || p.Classes == 1 || t.cutUp {
		return nil
	}
	views := slices.DeleteFunc(slices.Clone(t.learn), func(v view) bool { return v.to-v.from < models.MinPool })
	var pools []*models.Pool
	var profiles [][]float32
	for i := range min(len(views), maxViews) {
		v := views[i*len(views)/min(len(views), maxViews)]
		pools, p.Labels = append(pools, t.pool(v)), append(p.Labels, v.class)
		profiles = append(profiles, pools[i].Profile())
	}
	if len(slices.Compact(slices.Clone(p.Labels))) < p.Classes {
		return nil
	}
	p.standardise(profiles, t.descriptor)
	if !p.chooseExemplars(profiles, rand.New(rand.NewPCG(seed, 0))) {
		return nil
	}
	n := len(p.frame.Exemplars) / len(profiles[0])
	whitened := linalg.Products(p.frame.Likenesses(slices.Concat(profiles...)), p.whitening, n)
	for i, pool := range pools {
		code := pool.RootCode()
		blas32.Scal(codeWeight, linalg.Vector(code))
		p.Examples, p.Features = append(p.Examples, classifier.Dense(slices.Concat(whitened[i*n:][:n], code))), n+len(code)
	}
	// Each class has as many views as any other. One with more pictures behind
	// them counts for more, though not so much more as to drown a rare one.
	importance := make([]float64, p.Classes)
	for class, pictures := range t.pictures {
		importance[class] = float64(min(pictures, 5*slices.Min(t.pictures)))
	}
	p.solver = classifier.NewLeastSquares(p.Problem, importance)
	return p
}

// codeWeight is the length of the pooled code beside that of the likenesses.
const codeWeight = 0.1

// standardise sets the profiles' centre and scale, and applies them. Colour
// counts for more than its few coordinates would, and variances for less than means.
func (p *frameProblem) standardise(profiles [][]float32, d models.Descriptor) {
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
		p.frame.Centre = append(p.frame.Centre, float32(mean))
		p.frame.Scale = append(p.frame.Scale, float32(math.Sqrt(shares[format][i/len(formats)]/counts[format]/(variance+1e-7))))
	}
	for _, profile := range profiles {
		p.frame.Standardise(profile)
	}
}

// chooseExemplars clusters each class's profiles, and reports whether K has a factor.
func (p *frameProblem) chooseExemplars(profiles [][]float32, rng *rand.Rand) bool {
	const maxExemplars, viewsEach, lloydRounds, jitter = 400, 2, 3, 1e-3
	length := len(profiles[0])
	for from, to := 0, 0; from < len(profiles); from = to {
		for to < len(profiles) && p.Labels[to] == p.Labels[from] {
			to++
		}
		k := max(1, min((to-from)/viewsEach, maxExemplars/p.Classes))
		centres, _ := riemann.KMeans(slices.Concat(profiles[from:to]...), length, k, lloydRounds, rng)
		p.frame.Exemplars = append(p.frame.Exemplars, centres...)
	}
	for exemplar := range slices.Chunk(p.frame.Exemplars, length) {
		linalg.Normalise(exemplar)
	}
	n := len(p.frame.Exemplars) / length
	table := mat.NewSymDense(n, riemann.Convert[float64](p.frame.Likenesses(p.frame.Exemplars)))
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
func (p *frameProblem) solve(cost float64) (*models.FrameClassifier, error) {
	l, err := p.solver.Train(cost)
	if err != nil {
		return nil, err
	}
	weights, n := l.Weights(), len(p.frame.Exemplars)/len(p.frame.Centre)
	copy(weights, linalg.Products(linalg.Transpose(p.whitening, n), linalg.Transpose(weights[:n*p.Classes], p.Classes), n))
	for i := n * p.Classes; i < p.Features*p.Classes; i++ {
		weights[i] *= codeWeight
	}
	frame := p.frame
	frame.Linear = classifier.NewLinear(p.Classes, weights)
	return &frame, nil
}
