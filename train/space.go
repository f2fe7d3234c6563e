package train

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/riemann"
)

// A space is a sample laid flat: the tangents of its points at their mean.
type space struct {
	*sample
	descriptor models.Descriptor
	origin     []float64
	size, dim  int // of a point and of a tangent
	samples    int // points a block
	tangents   []float32
	inherited  [][]int // each class's atoms in the model that training continues from
}

// flatten finds the sample's mean. For a chart that is to be learned, it also
// scales the factors of the manifold so that each varies alike within the classes.
func flatten(ctx context.Context, s *sample, d models.Descriptor, o *Options) (*space, error) {
	const meanOf = 64 // points; the origin need only be central
	f := &space{sample: s, descriptor: slices.Clone(d), samples: d.Samples()}
	m := d.Manifold()
	f.size, f.dim = m.Dims()
	n := len(s.points) / f.size
	var some []float64
	for i := range meanOf {
		some = append(some, riemann.Convert[float64](f.point((2*i+1)*n/(2*meanOf)))...)
	}
	f.origin = make([]float64, f.size)
	if o.From != nil && o.From.Chart != nil {
		f.origin = o.From.Chart.Origin
	} else {
		_ = riemann.Mean(m, f.origin, some, nil) // a rough one will do
	}
	f.origin = rounded(f.origin)

	f.tangents = make([]float32, n*f.dim)
	chart := &riemann.Chart{Origin: f.origin}
	err := parallel.Split(ctx, n, func(_, from, to int) {
		chart.Coordinates(m, f.tangents[from*f.dim:], s.points[from*f.size:to*f.size])
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(f.tangents, func(v float32) bool { return !(math.Abs(float64(v)) < 1e15) }) {
		return nil, errors.New("an extractor gave a point that is not on its manifold, or is too large")
	}
	if o.ChartDim > 0 && o.From == nil {
		f.balance()
	}
	return f, nil
}

// rounded returns points as a model file keeps them.
func rounded(points []float64) []float64 {
	return riemann.Convert[float64](riemann.Convert[float32](points))
}

func (f *space) point(i int) []float32   { return f.points[i*f.size:][:f.size] }
func (f *space) tangent(i int) []float32 { return f.tangents[i*f.dim:][:f.dim] }

// pick returns up to limit points of the views, evenly spread, and the view of each.
func (f *space) pick(views []view, limit int) (points []int, from []view) {
	total := 0
	for _, v := range views {
		total += (v.to - v.from) * f.samples
	}
	credit := 0
	for _, v := range views {
		for i := v.from * f.samples; i < v.to*f.samples; i++ {
			if credit -= min(limit, total); credit < 0 {
				credit += total
				points, from = append(points, i), append(from, v)
			}
		}
	}
	return points, from
}

// rows returns the tangents of the given points, end to end.
func (f *space) rows(points []int) []float32 {
	rows := make([]float32, 0, len(points)*f.dim)
	for _, i := range points {
		rows = append(rows, f.tangent(i)...)
	}
	return rows
}

// gather returns the given points, end to end.
func (f *space) gather(points []int) (all []float64) {
	for _, i := range points {
		all = append(all, riemann.Convert[float64](f.point(i))...)
	}
	return all
}

// balance scales each factor to an equal share of a total variance of 1.
func (f *space) balance() {
	points, views := f.pick(f.views, 4000)
	rows, variances := f.rows(points), make([]float64, f.dim)
	riemann.Centre(rows, f.dim, groupsOf(views, func(v view) int { return v.class }))
	for i, v := range rows {
		variances[i%f.dim] += float64(v*v) / float64(len(points))
	}
	factors, scales := float64(len(f.descriptor.Manifold())), make([]float32, 0, f.dim)
	for i := range f.descriptor {
		e := &f.descriptor[i]
		e.Scales = slices.Clone(e.Scales)
		_, dim := models.ManifoldOf(e.Spec).Dims()
		for k := range e.Scales {
			// The floor keeps a factor that hardly varies, such as the colour of
			// a grey surface, from being blown up.
			const floor = 1e-3
			e.Scales[k] = 1 / math.Sqrt(factors*max(floats.Sum(variances[len(scales):][:dim]), floor))
			scales = append(scales, slices.Repeat([]float32{float32(e.Scales[k])}, dim)...)
		}
	}
	for row := range slices.Chunk(f.tangents, f.dim) {
		for j, scale := range scales {
			row[j] *= scale
		}
	}
}

func groupsOf(views []view, key func(view) int) []int {
	groups := make([]int, len(views))
	for i, v := range views {
		groups[i] = key(v)
	}
	return groups
}
