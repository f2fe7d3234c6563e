package points

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"

	"streamcode/internal/linalg"
	"streamcode/internal/ndarray"
	"streamcode/models"
	"streamcode/plugins"
	"streamcode/riemann"
)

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
	s := &Set{Spec: spec, Values: make([]float32, 0, a.Shape[0]*spec.PointLen())}
	manifold := models.ManifoldOf(spec)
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
