package riemann

import (
	"fmt"

	"gonum.org/v1/gonum/floats"
)

// Product joins manifolds into one. A point or tangent is one of each factor,
// end to end.
type Product []Factor

// A Factor is a manifold whose distances are multiplied by Scale.
type Factor struct {
	Manifold
	Scale float64
}

// Dims returns the sums over the factors.
func (p Product) Dims() (point, tangent int) {
	for _, f := range p {
		size, dim := f.Dims()
		point, tangent = point+size, tangent+dim
	}
	return point, tangent
}

// A span is where a factor lies within each item of a batch.
type span struct{ from, length, stride int }

// of returns the factor's numbers in the first item.
func (s span) of(batch []float64) []float64 { return batch[s.from:][:s.length] }

// collect returns the factor's numbers in every item, scaled.
func (s span) collect(batch []float64, scale float64) []float64 {
	n := count(batch, s.stride)
	part := make([]float64, n*s.length)
	for i := range n {
		floats.ScaleTo(row(part, i, s.length), scale, s.of(batch[i*s.stride:]))
	}
	return part
}

// fill writes what compute gives, scaled, to the factor's place in every item.
func (s span) fill(batch []float64, scale float64, compute func(part []float64)) {
	n := count(batch, s.stride)
	part := make([]float64, n*s.length)
	compute(part)
	for i := range n {
		floats.ScaleTo(s.of(batch[i*s.stride:]), scale, row(part, i, s.length))
	}
}

func (p Product) each(visit func(f Factor, point, tangent span)) {
	var point, tangent span
	point.stride, tangent.stride = p.Dims()
	for _, f := range p {
		point.length, tangent.length = f.Dims()
		visit(f, point, tangent)
		point.from += point.length
		tangent.from += tangent.length
	}
}

// Check names the first factor that rejects its part of x.
func (p Product) Check(x []float64) error {
	for i, f := range p {
		size, _ := f.Dims()
		if err := f.Check(x[:size]); err != nil {
			return fmt.Errorf("factor %d: %w", i, err)
		}
		x = x[size:]
	}
	return nil
}

// Log works factor by factor.
func (p Product) Log(dst, x, points []float64) {
	p.each(func(f Factor, point, tangent span) {
		tangent.fill(dst, f.Scale, func(part []float64) { f.Log(part, point.of(x), point.collect(points, 1)) })
	})
}

// Exp works factor by factor.
func (p Product) Exp(dst, x, tangents []float64) {
	p.each(func(f Factor, point, tangent span) {
		point.fill(dst, 1, func(part []float64) { f.Exp(part, point.of(x), tangent.collect(tangents, 1/f.Scale)) })
	})
}

// Pullback works factor by factor.
func (p Product) Pullback(dst, x, points, tangents []float64) {
	p.each(func(f Factor, point, tangent span) {
		tangent.fill(dst, 1, func(part []float64) {
			f.Pullback(part, point.of(x), point.collect(points, 1), tangent.collect(tangents, 1))
		})
	})
}
