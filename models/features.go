package models

import (
	"math"
	"slices"

	"streamcode/classifier"
	"streamcode/riemann"
)

// A Layout says what a model's classifiers see of a block: its chart
// coordinates, if any, and then its code. Both are means over its samples.
type Layout struct {
	Samples, Coordinates, Atoms int
}

// Layout returns the model's layout.
func (m *Model) Layout() Layout {
	d := m.Dictionary()
	l := Layout{Samples: m.Descriptor.Samples(), Atoms: d.Len()}
	if m.SeesChart {
		l.Coordinates = m.Chart.Dim(d.Manifold)
	}
	return l
}

// BlockLen returns the number of features that Model.Block sees.
func (l Layout) BlockLen() int { return l.Coordinates + l.Atoms }

// FrameLen returns the number of features that Model.Frame sees.
func (l Layout) FrameLen() int { return 2*l.Coordinates + l.Atoms }

// Features returns the features of a block. It reuses the memory of x, which is
// empty or an earlier result.
func (l Layout) Features(x classifier.Vector, codes *riemann.Codes, block int) classifier.Vector {
	for i := len(x.Features); i < l.Coordinates; i++ {
		x.Features = append(x.Features, int32(i))
	}
	x.Features = x.Features[:l.Coordinates]
	first := block * l.Samples
	x.Values = append(x.Values[:0], codes.Coordinates[first*l.Coordinates:][:l.Coordinates]...)
	for i := first; i < first+l.Samples; i++ {
		if i > first {
			for k, v := range codes.Coordinates[i*l.Coordinates:][:l.Coordinates] {
				x.Values[k] += v
			}
		}
		code := codes.At(i)
		x.Values = append(x.Values, code.Weights...)
		for _, atom := range code.Atoms {
			x.Features = append(x.Features, int32(l.Coordinates)+atom)
		}
	}
	if l.Samples > 1 {
		for k := range x.Values {
			x.Values[k] /= float32(l.Samples)
		}
	}
	return x
}

// A Pool sums the features of a frame's blocks.
type Pool struct {
	layout        Layout
	count         float32
	sums, squares []float32
}

// NewPool returns an empty pool.
func (l Layout) NewPool() *Pool {
	return &Pool{layout: l, sums: make([]float32, l.BlockLen()), squares: make([]float32, l.Coordinates)}
}

// Add puts a block's features into the pool.
func (p *Pool) Add(x classifier.Vector) {
	p.count++
	n := len(p.squares)
	sums := p.sums[:n]
	for k, v := range x.Values[:n] {
		sums[k] += v
		p.squares[k] += v * v
	}
	for k, feature := range x.Features[n:] {
		p.sums[feature] += x.Values[n+k]
	}
}

// Len returns the number of blocks in the pool.
func (p *Pool) Len() int { return int(p.count) }

// Mean returns the blocks' mean features.
func (p *Pool) Mean() []float32 {
	mean := slices.Clone(p.sums)
	for i := range mean {
		mean[i] /= p.count
	}
	return mean
}

// Summary returns what Model.Frame sees: the mean coordinates, the square root
// of the mean code, which lets an atom count that few blocks use, and the
// logarithm of the coordinates' variance.
func (p *Pool) Summary() []float32 {
	summary := p.Mean()
	for i, w := range summary[p.layout.Coordinates:] {
		summary[p.layout.Coordinates+i] = float32(math.Copysign(math.Sqrt(math.Abs(float64(w))), float64(w)))
	}
	for i, squares := range p.squares {
		summary = append(summary, float32(math.Log(float64(max(squares/p.count-summary[i]*summary[i], 0)+1e-4))))
	}
	return summary
}

// MinPool is the fewest blocks that Model.Frame judges.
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
	return m.Frame.Scores(nil, classifier.Dense(p.Summary())), m.FrameSharpness
}
