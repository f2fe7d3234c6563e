package similar

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"streamcode/internal/linalg"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/riemann"
)

// A Signature sums up a picture's texture. It is the mean of the logarithms of
// its blocks' points, all taken at one origin.
type Signature []float32

// A Signer makes signatures with a model's extractors. It is safe for concurrent use.
type Signer struct {
	describer *pipeline.Describer
	manifold  riemann.Manifold
	chart     riemann.Chart
}

// NewSigner uses nothing of m that depends on its classes.
func NewSigner(m *models.Model, find plugins.Finder) (*Signer, error) {
	describer, err := pipeline.FindDescriber(m.Descriptor, find)
	if err != nil {
		return nil, err
	}
	s := &Signer{describer: describer, manifold: m.Descriptor.Manifold()}
	if chart := m.Codebook.Chart; chart != nil {
		s.chart.Origin = chart.Origin
	} else {
		size, _ := s.manifold.Dims()
		s.chart.Origin = make([]float64, size)
		_ = riemann.Mean(s.manifold, s.chart.Origin, m.Codebook.Atoms, nil) // the origin need only be central
	}
	return s, nil
}

// Sign returns the signature of a preprocessed frame.
func (s *Signer) Sign(f *pipeline.Frame) (Signature, error) { return s.sign(f, new([]float32)) }

// sign uses the memory of points.
func (s *Signer) sign(f *pipeline.Frame, points *[]float32) (_ Signature, err error) {
	if *points, err = s.describer.Describe(*points, &f.Image); err != nil {
		return nil, err
	}
	blockLen, shown := len(*points)/f.Image.Grid().Len(), (*points)[:0]
	for _, block := range f.ShownBlocks() {
		shown = append(shown, (*points)[block*blockLen:][:blockLen]...)
	}
	if len(shown) == 0 {
		return nil, errors.New("the picture is wholly transparent")
	}

	size, dim := s.manifold.Dims()
	count := len(shown) / size
	tangents, mean := make([]float32, count*dim), make(Signature, dim)
	s.chart.Coordinates(s.manifold, tangents, shown)
	for i := range count {
		blas32.Axpy(1/float32(count), linalg.Vector(tangents[i*dim:][:dim]), linalg.Vector(mean))
	}
	// One such signature would spoil the spreads, and so every distance.
	if !(blas32.Asum(linalg.Vector(mean)) < math.MaxInt64) {
		return nil, models.ErrUncodable
	}
	return mean, nil
}
