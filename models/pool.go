package models

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"streamcode/classifier"
	"streamcode/internal/linalg"
)

// A Pool sums up a frame's blocks.
type Pool struct {
	blocks, atoms     int
	features          []float32
	tangents, squares []float64
	points            float64 // that tangents sums
	energy            float64 // the sum of the squared chart coordinates
}

// Pool sums up coded blocks.
func (m *Model) Pool(blocks []Block) *Pool {
	_, dim := m.Descriptor.Manifold().Dims()
	p := &Pool{
		blocks: len(blocks), atoms: m.Dictionary().Len(), features: make([]float32, m.BlockFeatures()),
		tangents: make([]float64, dim), squares: make([]float64, dim),
	}
	for i := range blocks {
		p.add(blocks[i].Features, blocks[i].Tangents)
	}
	return p
}

func (p *Pool) add(x classifier.Vector, tangents []float32) {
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
	mean := linalg.Vector(p.Mean()[:len(p.features)-p.atoms])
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

// RootCode returns the square root of the mean code, in which an atom counts
// even if few blocks use it.
func (p *Pool) RootCode() []float32 {
	code := p.Mean()[len(p.features)-p.atoms:]
	for j, w := range code {
		code[j] = float32(math.Copysign(math.Sqrt(math.Abs(float64(w))), float64(w)))
	}
	return code
}
