package models

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"streamcode/classifier"
)

// A Pool sums up a frame's blocks.
type Pool struct {
	blocks, atoms     int
	features          []float32
	tangents, squares []float64
	points            float64 // that tangents sums
	energy            float64 // the sum of the squared chart coordinates
}

// NewPool returns an empty pool for the model's blocks.
func (m *Model) NewPool() *Pool {
	layout := m.Layout()
	_, dim := m.Descriptor.Manifold().Dims()
	return &Pool{
		atoms: layout.Atoms, features: make([]float32, layout.BlockLen()),
		tangents: make([]float64, dim), squares: make([]float64, dim),
	}
}

// Add puts in a block's features and, for a FrameClassifier, the tangents of its points.
func (p *Pool) Add(x classifier.Vector, tangents []float32) {
	p.blocks++
	coordinates := p.features[:len(p.features)-p.atoms]
	var energy float32
	for k, v := range x.Values[:len(coordinates)] {
		coordinates[k] += v
		energy += v * v
	}
	p.energy += float64(energy)
	for k := len(coordinates); k < len(x.Features); k++ {
		p.features[x.Features[k]] += x.Values[k]
	}
	sums := p.tangents
	squares := p.squares[:len(sums)]
	for ; len(tangents) > 0; tangents = tangents[len(sums):] {
		p.points++
		for i, t := range tangents[:len(sums)] {
			sums[i] += float64(t)
			squares[i] += float64(t * t)
		}
	}
}

// Len returns the number of blocks.
func (p *Pool) Len() int { return p.blocks }

// Mean returns the blocks' mean features.
func (p *Pool) Mean() []float32 {
	mean := slices.Clone(p.features)
	for i := range mean {
		mean[i] /= float32(p.blocks)
	}
	return mean
}

// Spread returns the blocks' total variance in the chart, or 0 if the model does not see one.
func (p *Pool) Spread() float64 {
	mean := vector(p.Mean()[:len(p.features)-p.atoms])
	return max(p.energy/float64(p.blocks)-blas32.DDot(mean, mean), 0)
}

// Profile returns the mean of each tangent coordinate, and then the logarithm
// of its variance. A mark that few blocks show raises the variances.
func (p *Pool) Profile() []float32 {
	const leastVariance = 1e-6
	dim := len(p.tangents)
	profile := make([]float32, 2*dim)
	for i, sum := range p.tangents {
		mean := sum / p.points
		profile[i], profile[dim+i] = float32(mean), float32(math.Log(max(p.squares[i]/p.points-mean*mean, 0)+leastVariance))
	}
	return profile
}

// A FrameClassifier labels a frame from its pooled code, and from how like its
// Profile is to those of some training pictures.
type FrameClassifier struct {
	Centre, Scale []float32 // standardise a profile
	Exemplars     []float32 // standardised profiles, end to end
	Linear        *classifier.Linear
}

func (f *FrameClassifier) fits(dim int) bool {
	return len(f.Centre) == 2*dim && len(f.Scale) == 2*dim && len(f.Exemplars) > 0 && len(f.Exemplars)%(2*dim) == 0 &&
		finite(f.Centre) && finite(f.Scale) && finite(f.Exemplars)
}

// Standardise centres and scales a profile in place, to unit length.
func (f *FrameClassifier) Standardise(profile []float32) []float32 {
	for i, v := range profile {
		profile[i] = (v - f.Centre[i]) * f.Scale[i]
	}
	return Normalise(profile)
}

// Normalise scales x to unit length in place, unless it is zero.
func Normalise(x []float32) []float32 {
	blas32.Scal(1/max(blas32.Nrm2(vector(x)), 1e-20), vector(x))
	return x
}

func vector(x []float32) blas32.Vector { return blas32.Vector{N: len(x), Inc: 1, Data: x} }

// Likenesses returns exp(−‖x−e‖²) for a standardised profile x and each exemplar e.
func (f *FrameClassifier) Likenesses(x []float32) []float32 {
	likenesses := make([]float32, len(f.Exemplars)/len(x))
	exemplars := blas32.General{Rows: len(likenesses), Cols: len(x), Stride: len(x), Data: f.Exemplars}
	blas32.Gemv(blas.NoTrans, 1, exemplars, vector(x), 0, vector(likenesses))
	for j, cos := range likenesses {
		likenesses[j] = float32(math.Exp(2 * float64(cos-1)))
	}
	return likenesses
}

// Features returns what f.Linear sees: the likenesses, and then the square root
// of the mean code, in which an atom counts even if few blocks use it.
func (f *FrameClassifier) Features(p *Pool) []float32 {
	features := f.Likenesses(f.Standardise(p.Profile()))
	for _, w := range p.Mean()[len(p.features)-p.atoms:] {
		features = append(features, float32(math.Copysign(math.Sqrt(math.Abs(float64(w))), float64(w))))
	}
	return features
}

// MinPool is the fewest blocks that a FrameClassifier judges.
const MinPool = 4

// FrameScores returns the score of each class for a pool of blocks, and the
// sharpness that turns the scores into chances.
func (m *Model) FrameScores(p *Pool) (scores []float32, sharpness float64) {
	switch {
	case p.Len() < MinPool:
		return m.Block.Scores(nil, classifier.Dense(p.Mean())), m.BlockSharpness
	case m.Frame == nil:
		return m.Block.Scores(nil, classifier.Dense(p.Mean())), m.FrameSharpness
	}
	return m.Frame.Linear.Scores(nil, classifier.Dense(m.Frame.Features(p))), m.FrameSharpness
}

// Judge returns a frame's class and the chance that it is right. votes holds the
// number of blocks for which each class is best.
//
// A mixture of two classes may well look like a third on average. So a frame
// that is more varied by far than its class usually is, or in which the block classifier
// that chose the class finds no block of it, goes to the class with most blocks.
func (m *Model) Judge(p *Pool, votes []int) (class int, chance float64) {
	scores, sharpness := m.FrameScores(p)
	class, _ = classifier.Best(scores)
	if p.Spread() > m.Spreads[class] || (m.Frame == nil && votes[class] == 0) {
		class = slices.Index(votes, slices.Max(votes))
		return class, float64(votes[class]) / float64(p.blocks)
	}
	chances := make([]float64, len(scores))
	classifier.Probabilities(chances, scores, sharpness)
	return class, chances[class]
}
