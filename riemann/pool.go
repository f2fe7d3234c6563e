package riemann

import "math"

// A pooler gives a run of points one code: the mean of theirs.
type pooler struct {
	single Codes
	sums   []float32 // for each atom
}

// pool appends the mean of the single codes to dst, with all else that is known of their points.
func (p *pooler) pool(dst *Codes, magnitudes bool) {
	sums, weights := p.sums, p.single.all.Weights
	if magnitudes {
		for i, w := range weights {
			weights[i] = float32(math.Abs(float64(w)))
		}
	}
	for i, j := range p.single.all.Atoms {
		sums[j] += weights[i]
	}
	for j, sum := range p.sums {
		dst.add(int32(j), sum/float32(p.single.Len()))
	}
	dst.ends = append(dst.ends, len(dst.all.Atoms))
	dst.Nearest = append(dst.Nearest, p.single.Nearest...)
	dst.Gaps = append(dst.Gaps, p.single.Gaps...)
	dst.Coordinates = append(dst.Coordinates, p.single.Coordinates...)
	dst.Tangents = append(dst.Tangents, p.single.Tangents...)
	clear(p.sums)
	p.single.Reset()
}
