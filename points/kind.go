package points

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"streamcode/internal/ndarray"
	"streamcode/plugins"
	"streamcode/riemann"
)

// A Kind says what the items of an array are.
type Kind string

// The kinds, with the shape of an array of n items.
const (
	SPD        Kind = "spd"        // (n, s, s): symmetric positive definite matrices
	Histograms Kind = "histograms" // (n, ...): counts or shares, whose square roots lie on a sphere
	Vectors    Kind = "vectors"    // (n, ...): points of Euclidean space
	Fields     Kind = "fields"     // (n, x, y, z, 3) or (n, 3, x, y, z): displacements, taken as histograms
)

// Kinds lists them.
var Kinds = []Kind{SPD, Histograms, Vectors, Fields}

// guess tells the kind from an array, as Read describes.
func guess(a *ndarray.Array) Kind {
	switch {
	case len(a.Shape) == 3 && a.Shape[1] == a.Shape[2]:
		return SPD
	case len(a.Shape) == 5:
		return Fields
	}
	item := a.Numbers(nil, 0)
	total := floats.Sum(item)
	for i := range a.Shape[0] {
		item = a.Numbers(item[:0], i)
		if floats.Min(item) < 0 || !(math.Abs(floats.Sum(item)-total) < 1e-4*total) {
			return Vectors
		}
	}
	return Histograms
}

// spec returns the space of the points that an array of the given shape makes.
func (k Kind) spec(shape []int) (plugins.Spec, error) {
	s := plugins.Spec{Name: Name, Version: "1", Pixels: plugins.Grey, Manifold: plugins.Sphere, Size: 1, Points: 1}
	for _, side := range shape[1:] {
		s.Size *= side
	}
	switch k {
	case SPD:
		s.Manifold, s.Size = plugins.SPD, shape[1]
		if len(shape) != 3 || shape[1] != shape[2] {
			return s, fmt.Errorf("its shape is %v, and that of n matrices is (n, s, s)", shape)
		}
	case Fields:
		s.Size = fieldBins
		if len(shape) != 5 || shape[1] != 3 && shape[4] != 3 {
			return s, fmt.Errorf("its shape is %v, and that of n fields is (n, x, y, z, 3) or (n, 3, x, y, z)", shape)
		}
	case Vectors:
		s.Manifold = plugins.Euclidean
	case Histograms:
	default:
		return s, fmt.Errorf("there is no kind %q; choose from %v", k, Kinds)
	}
	if err := s.Validate(); err != nil {
		return s, err
	}
	if shape[0] > MaxNumbers/s.PointLen() {
		return s, fmt.Errorf("it holds more than the limit of %d numbers", MaxNumbers)
	}
	return s, nil
}

// unit returns the typical size of an array's numbers: of a matrix's diagonal,
// of a vector's distance from the first, or of a displacement along one axis.
func (k Kind) unit(a *ndarray.Array) float64 {
	const most = 200 // items are enough to tell
	first := a.Numbers(nil, 0)
	var item, sizes []float64
	for i := 0; i < a.Shape[0] && k != Histograms; i += 1 + a.Shape[0]/most {
		item = a.Numbers(item[:0], i)
		size := floats.Max(item)
		switch k {
		case Vectors:
			size = floats.Distance(item, first, 2)
		case Fields:
			size = floats.Norm(item, 1) / float64(floats.Count(func(v float64) bool { return v != 0 }, item))
		}
		if size > 0 && size <= math.MaxFloat64 {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) == 0 {
		return 1
	}
	slices.Sort(sizes)
	return stat.Quantile(0.5, stat.Empirical, sizes, nil)
}

// point turns an item of the given shape into a point. It overwrites the item.
func (k Kind) point(item []float64, shape []int, unit float64) ([]float32, error) {
	if err := riemann.Euclidean(len(item)).Check(item); err != nil {
		return nil, err
	}
	for i := range item {
		item[i] /= unit
		if k != Histograms && math.Abs(item[i]) > 1e15 {
			return nil, errors.New("its numbers are far larger than those trained on: are its units the same?")
		}
	}
	if k == Fields {
		item = fieldHistogram(item, shape[3] == 3)
	}
	if k == Fields || k == Histograms {
		total := floats.Sum(item)
		if floats.Min(item) < 0 || total == 0 {
			return nil, errors.New("its histogram is empty or has a negative count")
		}
		for i, count := range item {
			item[i] = math.Sqrt(count / total)
		}
	}
	return riemann.Convert[float32](item), nil
}
