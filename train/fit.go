package train

import (
	"context"
	"slices"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/plugins"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// A fit is a model that learned from one split of the sample.
type fit struct {
	sample.Split
	model      *models.Model
	dictionary dictionary
	blocks     codedBlocks
}

// codedBlocks holds every block of the sample, coded over one dictionary.
type codedBlocks []models.Block

func (b codedBlocks) of(c sample.Crop) []models.Block { return b[c.From:c.To] }

// newFit runs the chart and dictionary stages, and codes the whole sample.
func (p *plan) newFit(ctx context.Context, t *tangents, split sample.Split) (*fit, error) {
	crops := split.Train.Unscaled()
	chart, err := p.chart(t, crops)
	if err != nil {
		return nil, err
	}
	d, err := p.dictionary(ctx, t, crops, chart)
	if err != nil {
		return nil, err
	}
	m := p.template
	m.Descriptor, m.Codebook.Chart, m.Codebook.Atoms = t.Descriptor, chart, slices.Clone(d.atoms)
	if p.refine != nil {
		if err := p.refine(ctx, m.Dictionary(), m.Coding(), t, crops); err != nil {
			return nil, err
		}
	}
	d.atoms = rounded(m.Codebook.Atoms)
	m.Codebook.Atoms = d.atoms

	blocks, err := encode(ctx, &m, t)
	if err != nil {
		return nil, err
	}
	m.Novelty.Radii = typicalGaps(blocks, crops, m.Dictionary().Len())
	return &fit{Split: split, model: &m, dictionary: d, blocks: blocks}, nil
}

// encode codes every block of the sample over m's codebook.
func encode(ctx context.Context, m *models.Model, t *tangents) (codedBlocks, error) {
	inputs, tangentsLen := t.Points, t.samples*t.dim
	if needsOnlyTangents(&m.Codebook) {
		m, inputs = overTangents(m), t.values
	}
	inputLen := len(inputs) / t.Len()
	predictor, err := models.NewPredictor(m)
	if err != nil {
		return nil, err
	}
	blocks := make(codedBlocks, t.Len())
	return blocks, parallel.Split(ctx, len(blocks), func(_, from, to int) {
		var prediction models.Prediction
		predictor.Encode(&prediction, inputs[from*inputLen:to*inputLen])
		copy(blocks[from:], prediction.Blocks)
		for i := from; i < to; i++ {
			blocks[i].Tangents = t.values[i*tangentsLen:][:tangentsLen] // which all fits share
		}
	})
}

// needsOnlyTangents reports whether a point's code depends on no more than its logarithm at the chart's origin.
func needsOnlyTangents(c *models.Codebook) bool { return c.Nearest > 0 && (c.InChart || c.AtOrigin) }

// overTangents returns a model that gives such logarithms the codes that m gives their points.
func overTangents(m *models.Model) *models.Model {
	atoms, chart := m.Dictionary(), m.Codebook.Chart
	_, dim := atoms.Manifold.Dims()
	flat := *m
	flat.Descriptor = models.NewDescriptor(plugins.Spec{Manifold: plugins.Euclidean, Size: dim, Points: m.Descriptor.Samples(), Pooled: true})
	flat.Codebook.Atoms = riemann.Convert[float64]((&riemann.Chart{Origin: chart.Origin}).AtomCoordinates(atoms))
	flat.Codebook.Chart = &riemann.Chart{Origin: make([]float64, dim), Projection: chart.Projection}
	return &flat
}
