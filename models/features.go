package models

import (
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

// Features returns the features of a block, from codes that are pooled by block.
// It reuses the memory of x, which is empty or an earlier result.
func (l Layout) Features(x classifier.Vector, codes *riemann.Codes, block int) classifier.Vector {
	for i := len(x.Features); i < l.Coordinates; i++ {
		x.Features = append(x.Features, int32(i))
	}
	x.Features = x.Features[:l.Coordinates]
	first := block * l.Samples
	x.Values = append(x.Values[:0], codes.Coordinates[first*l.Coordinates:][:l.Coordinates]...)
	if l.Samples > 1 {
		for i := l.Coordinates; i < l.Samples*l.Coordinates; i++ {
			x.Values[i%l.Coordinates] += codes.Coordinates[first*l.Coordinates+i]
		}
		for k := range x.Values {
			x.Values[k] /= float32(l.Samples)
		}
	}
	code := codes.At(block)
	x.Values = append(x.Values, code.Weights...)
	for _, atom := range code.Atoms {
		x.Features = append(x.Features, int32(l.Coordinates)+atom)
	}
	return x
}
