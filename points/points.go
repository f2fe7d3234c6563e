// Package points brings data that are no pictures to the pipeline: NumPy arrays
// of SPD matrices, histograms, vectors or displacement fields.
//
// [Read] turns an array into a [Set] of points on a manifold, and [Set.ReadLabels]
// gives them classes. train.Points makes a model of that, and a [Labeller]
// applies the model to further arrays.
package points

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"streamcode/internal/linalg"
	"streamcode/internal/ndarray"
	"streamcode/models"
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

// Name stands in a model of points where an extractor's name would.
const Name = "npy"

// MaxNumbers is the most numbers in a Set.
const MaxNumbers = 1 << 28

// A Set is a list of points on one manifold.
type Set struct {
	// Spec names the manifold. Its settings are the kind of the items, and the
	// unit by which they were divided, which suits data of any size to float32.
	Spec   plugins.Spec
	Values []float32 // the points, end to end

	Classes []string // nil until ReadLabels
	Labels  []int    // for each point, an index into Classes
}

// Len returns the number of points.
func (s *Set) Len() int { return len(s.Values) / s.Spec.PointLen() }

// Kind returns what the points were made of.
func (s *Set) Kind() Kind { return Kind(s.Spec.Settings["kind"]) }

// Select returns the given points of a labelled set.
func (s *Set) Select(indices []int) *Set {
	some, size := &Set{Spec: s.Spec, Classes: s.Classes}, s.Spec.PointLen()
	for _, i := range indices {
		some.Values, some.Labels = append(some.Values, s.Values[i*size:][:size]...), append(some.Labels, s.Labels[i])
	}
	return some
}

// IsModel reports whether m was trained on points, and not on pictures.
func IsModel(m *models.Model) bool { return m.Descriptor[0].Name == Name }

// Read reads a .npy file. An empty kind is told from the array: SPD for square
// matrices, Fields for five axes, Histograms for rows without a negative number
// that all have the same sum, and otherwise Vectors.
func Read(path string, kind Kind) (*Set, error) { return read(path, kind, 0) }

// ReadFor reads a .npy file as the one was read that m was trained on.
func ReadFor(path string, m *models.Model) (*Set, error) {
	want := m.Descriptor[0].Spec
	unit, err := strconv.ParseFloat(want.Settings["unit"], 64)
	if !IsModel(m) || len(m.Descriptor) > 1 || want.Points > 1 || err != nil {
		return nil, errors.New("the model was trained on pictures: train one on a .npy array")
	}
	s, err := read(path, Kind(want.Settings["kind"]), unit)
	if err != nil {
		return nil, err
	}
	if err := s.checkFits(m); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func (s *Set) checkFits(m *models.Model) error {
	want := m.Descriptor[0].Spec
	if s.Spec.Size != want.Size || s.Spec.Manifold != want.Manifold {
		return fmt.Errorf("its items have size %d, and the model's have %d", s.Spec.Size, want.Size)
	}
	if s.Kind() == Vectors && m.Codebook.Rule == riemann.Affine && s.isDwarfedBy(m.Dictionary()) {
		return errors.New("its numbers are all far smaller than those trained on: are its units the same?")
	}
	return nil
}

// isDwarfedBy reports whether all vectors are far shorter than any atom. Points in
// the wrong units are mostly unknown, but these would pass for the class at the origin.
func (s *Set) isDwarfedBy(d riemann.Dictionary) bool {
	const ratio, enoughNumbers = 20, 16 // fewer may all be small by chance
	longest, shortestAtom := 0.0, math.Inf(1)
	for point := range slices.Chunk(s.Values, s.Spec.PointLen()) {
		longest = max(longest, float64(blas32.Nrm2(linalg.Vector(point))))
	}
	for j := range d.Len() {
		shortestAtom = min(shortestAtom, floats.Norm(d.Atom(j), 2))
	}
	return len(s.Values) >= enoughNumbers && longest > 0 && ratio*longest < shortestAtom
}

func read(path string, kind Kind, unit float64) (*Set, error) {
	a, err := ndarray.Open(path)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	s, err := convert(a, kind, unit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// convert measures the unit if it is zero.
func convert(a *ndarray.Array, kind Kind, unit float64) (*Set, error) {
	if a.IsText() || len(a.Shape) < 2 {
		return nil, errors.New("it is no array of numbers with a row or a matrix for each item")
	}
	if kind == "" {
		kind = guess(a)
	}
	spec, err := kind.spec(a.Shape)
	if err != nil {
		return nil, err
	}
	if unit == 0 {
		unit = kind.unit(a)
	}
	spec.Settings = plugins.Settings{"kind": string(kind), "unit": strconv.FormatFloat(unit, 'g', -1, 64)}
	s, manifold := &Set{Spec: spec, Values: make([]float32, 0, a.Shape[0]*spec.PointLen())}, models.ManifoldOf(spec)
	var item []float64
	for i := range a.Shape[0] {
		item = a.Numbers(item[:0], i)
		point, err := kind.point(item, a.Shape[1:], unit)
		if err != nil {
			return nil, fmt.Errorf("the item at index %d: %w", i, err)
		}
		if err := manifold.Check(riemann.Convert[float64](point)); err != nil { // only a matrix can fail
			return nil, fmt.Errorf("the matrix at index %d: %w; covariances of too few samples or of average-referenced channels need shrinkage", i, err)
		}
		s.Values = append(s.Values, point...)
	}
	return s, nil
}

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
