package models

import (
	"errors"

	"streamcode/riemann"
)

// A Codebook is a dictionary, with the settings of the riemann.Coding that codes over it.
type Codebook struct {
	Rule     riemann.Rule `json:"coder,omitempty"`
	Lambda   float64      `json:"lambda"`
	Locality float64      `json:"locality"`
	Nearest  int          `json:"nearest"`
	InChart  bool         `json:"in_chart,omitempty"`
	AtOrigin bool         `json:"at_origin,omitempty"`

	Atoms []float64      `json:"-"`
	Chart *riemann.Chart `json:"-"` // nil where neither the coder nor the classifiers need one
}

func (c *Codebook) store(a arrays) {
	a["atoms"] = riemann.Convert[float32](c.Atoms)
	if c.Chart != nil {
		a["origin"] = riemann.Convert[float32](c.Chart.Origin)
		a["projection"] = c.Chart.Projection
	}
}

func (c *Codebook) restore(a arrays, _ *Model) {
	c.Atoms = riemann.Convert[float64](a["atoms"])
	if origin := a["origin"]; origin != nil {
		c.Chart = &riemann.Chart{Origin: riemann.Convert[float64](origin), Projection: a["projection"]}
	}
}

func (c *Codebook) validate(m *Model) error {
	size, dim := m.Descriptor.Manifold().Dims()
	if len(c.Atoms)%size != 0 {
		return errors.New("the atoms do not fit the extractors")
	}
	if c.Chart != nil && (len(c.Chart.Origin) != size || len(c.Chart.Projection)%dim != 0 || !finite(c.Chart.Projection)) {
		return errors.New("the chart does not fit the extractors")
	}
	return m.Coding().Check(m.Dictionary())
}
