package train

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"streamcode/internal/linalg"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// tangents is a sample laid flat: the logarithm of each of its points at one origin.
type tangents struct {
	*sample.Sample
	origin    []float64
	values    []float32 // end to end
	size, dim int       // of a point and of a tangent
	samples   int       // points a block
}

// flattenAt maps a sample to the tangent space at origin.
func flattenAt(ctx context.Context, s *sample.Sample, origin []float64) (*tangents, error) {
	manifold, chart := s.Descriptor.Manifold(), &riemann.Chart{Origin: origin}
	t := &tangents{Sample: s, origin: origin, samples: s.Descriptor.Samples()}
	t.size, t.dim = manifold.Dims()
	n := len(s.Points) / t.size
	t.values = make([]float32, n*t.dim)
	err := parallel.Split(ctx, n, func(_, from, to int) {
		chart.Coordinates(manifold, t.values[from*t.dim:], s.Points[from*t.size:to*t.size])
	})
	if slices.ContainsFunc(t.values, func(v float32) bool { return !(math.Abs(float64(v)) < 1e15) }) {
		return nil, errors.New("an extractor gave a point that is not on its manifold, or is too large")
	}
	return t, err
}

// flattenAtMean takes the mean of a few points as the origin, which need only be central.
func flattenAtMean(ctx context.Context, s *sample.Sample) (*tangents, error) {
	const few = 64
	manifold := s.Descriptor.Manifold()
	size, _ := manifold.Dims()
	n := len(s.Points) / size
	var some []float32
	for i := range few {
		some = append(some, s.Points[(2*i+1)*n/(2*few)*size:][:size]...)
	}
	return flattenAt(ctx, s, rounded(riemann.RoughMean(manifold, some)))
}

// flattenAndBalance also scales the factors of the manifold, so that within the
// classes each has an equal share of a total variance of 1. A network adds more.
func flattenAndBalance(ctx context.Context, s *sample.Sample) (*tangents, error) {
	// This keeps a factor that hardly varies, such as the colour of a grey surface, from being blown up.
	const leastVariance = 1e-3
	t, err := flattenAtMean(ctx, s)
	if err != nil {
		return nil, err
	}
	some := t.choose(s.Crops, 4000)
	riemann.Centre(some.rows, t.dim, some.classes)
	_, variances := linalg.ColumnMoments(some.rows, t.dim)

	numFactors := float64(len(s.Descriptor.Manifold()))
	var scales []float32 // of each coordinate
	s.Descriptor = slices.Clone(s.Descriptor)
	for i := range s.Descriptor {
		e := &s.Descriptor[i]
		e.Scales = slices.Clone(e.Scales)
		_, dim := models.ManifoldOf(e.Spec).Dims()
		for k := range e.Scales {
			variance := floats.Sum(variances[len(scales):][:dim])
			e.Scales[k] = 1 / math.Sqrt(numFactors*max(variance, leastVariance))
			if e.Network != nil {
				e.Scales[k] *= math.Sqrt(networkWeight)
			}
			scales = append(scales, slices.Repeat([]float32{float32(e.Scales[k])}, dim)...)
		}
	}
	scaleColumns(t.values, scales)
	return t, nil
}

func scaleColumns(rows, scales []float32) {
	for row := range slices.Chunk(rows, len(scales)) {
		for j, scale := range scales {
			row[j] *= scale
		}
	}
}

// rounded returns points as a model file keeps them.
func rounded(points []float64) []float64 {
	return riemann.Convert[float64](riemann.Convert[float32](points))
}

// exp returns the points that have the given tangents.
func (t *tangents) exp(rows []float32) []float64 {
	points := make([]float64, len(rows)/t.dim*t.size)
	t.Descriptor.Manifold().Exp(points, t.origin, riemann.Convert[float64](rows))
	return points
}

// A selection is a copy of some tangents, with the class and the item of each.
type selection struct {
	rows           []float32
	dim            int
	classes, items []int
}

// choose returns up to limit tangents of the crops, evenly spread.
func (t *tangents) choose(crops sample.Crops, limit int) selection {
	s := selection{dim: t.dim, rows: make([]float32, 0, min(limit, crops.Blocks()*t.samples)*t.dim)}
	for i, crop := range t.spread(crops, limit) {
		s.rows = append(s.rows, t.values[i*t.dim:][:t.dim]...)
		s.classes, s.items = append(s.classes, crop.Class), append(s.items, crop.Item)
	}
	return s
}

// choosePoints is like choose, for the points themselves.
func (t *tangents) choosePoints(crops sample.Crops, limit int) (points [][]float64) {
	for i := range t.spread(crops, limit) {
		points = append(points, riemann.Convert[float64](t.Points[i*t.size:][:t.size]))
	}
	return points
}

// spread yields the numbers of up to limit points of the crops, each with its crop.
func (t *tangents) spread(crops sample.Crops, limit int) iter.Seq2[int, sample.Crop] {
	return func(yield func(int, sample.Crop) bool) {
		total, credit := crops.Blocks()*t.samples, 0
		for _, c := range crops {
			for i := c.From * t.samples; i < c.To*t.samples; i++ {
				credit -= min(limit, total)
				if credit >= 0 {
					continue
				}
				credit += total
				if !yield(i, c) {
					return
				}
			}
		}
	}
}
