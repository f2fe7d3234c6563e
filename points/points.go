// Package points brings data that are no pictures to the pipeline: NumPy arrays
// of SPD matrices, histograms, vectors or displacement fields.
//
// [Read] turns an array into a [Set] of points on a manifold, and [Set.ReadLabels]
// gives them classes. train.Points makes a model of that, and a [Labeller]
// applies the model to further arrays.
package points

import (
	"streamcode/models"
	"streamcode/plugins"
)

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
	size := s.Spec.PointLen()
	some := &Set{Spec: s.Spec, Classes: s.Classes, Values: make([]float32, 0, len(indices)*size)}
	for _, i := range indices {
		some.Values = append(some.Values, s.Values[i*size:][:size]...)
		some.Labels = append(some.Labels, s.Labels[i])
	}
	return some
}

// IsModel reports whether m was trained on points, and not on pictures.
func IsModel(m *models.Model) bool { return m.Descriptor[0].Name == Name }
