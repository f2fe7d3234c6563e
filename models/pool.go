package models

import (
	"math"
	"slices"

	"streamcode/classifier"
)

// A Pool sums up a frame's blocks.
type Pool struct {
	blocks, atoms     int
	features          []float32
	tangents, squares []float64
	points            float64 // that tangents sums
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
	for k, feature := range x.Features {
		p.features[feature] += x.Values[k]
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

// rootCode returns the square root of the mean code, in which an atom counts
// even if few blocks use it.
func (p *Pool) rootCode() []float32 {
	code := p.Mean()[len(p.features)-p.atoms:]
	for j, w := range code {
		code[j] = float32(math.Copysign(math.Sqrt(math.Abs(float64(w))), float64(w)))
	}
	return code
}
