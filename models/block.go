package models

import (
	"errors"

	"streamcode/classifier"
)

// A BlockClassifier scores each class from a block's features.
type BlockClassifier struct {
	// SeesChart says that the features are the block's chart coordinates and
	// then its code. Otherwise they are the code alone.
	SeesChart bool `json:"sees_chart"`
	// Sharpness turns the scores into probabilities; see classifier.Probabilities.
	Sharpness float64 `json:"sharpness"`

	Linear *classifier.Linear `json:"-"`
}

// BlockFeatures returns the number of features that the block classifier sees.
func (m *Model) BlockFeatures() int { return m.chartFeatures() + m.Dictionary().Len() }

func (m *Model) chartFeatures() int {
	if !m.Block.SeesChart {
		return 0
	}
	return m.Codebook.Chart.Dim(m.Descriptor.Manifold())
}

func (b *BlockClassifier) store(a arrays)             { a["block_weights"] = b.Linear.Weights() }
func (b *BlockClassifier) restore(a arrays, m *Model) { b.Linear = a.linear("block_weights", m) }

func (b *BlockClassifier) validate(m *Model) error {
	if b.SeesChart && m.Codebook.Chart == nil || !m.fits(b.Linear, m.BlockFeatures()) || !positive(b.Sharpness) {
		return errors.New("the block classifier does not fit the chart, the atoms and the classes")
	}
	return nil
}
