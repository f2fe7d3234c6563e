package models

import (
	"errors"

	"streamcode/internal/perceptron"
	"streamcode/internal/segment"
)

// A MaskStage is what a model learned from marked scenes beyond single blocks.
// A model without one gets its masks from the blocks' scores and the picture alone.
type MaskStage struct {
	// Context gives each block the chance of each class, from its MaskFeatures,
	// those of the blocks around it and, if that helped, its place in the frame.
	Context *perceptron.Net `json:"context"`
	// Cells labels 4×4 cells from those chances and their own colour and
	// texture. It is nil if it did not help.
	Cells *perceptron.Net `json:"cells,omitempty"`
	// Slopes holds, for each class, how the cell net's score follows the colour.
	// They place borders to 2×2 pixels, and are nil if that did not help.
	Slopes []segment.Slope `json:"slopes,omitempty"`
}

// MaskFeatures returns the number of a block's features that a MaskStage sees:
// the statistics of its cells, and then what SetMaskFeatures gives.
func (m *Model) MaskFeatures() int {
	const mostCoordinates = 128
	return segment.Statistics + m.Outputs() + min(m.chartFeatures(), mostCoordinates)
}

// SetMaskFeatures completes a row of Model.MaskFeatures with b's scores and chart coordinates.
func (b *Block) SetMaskFeatures(row []float32) {
	row = row[segment.Statistics:]
	copy(row, b.outputs)
	copy(row[len(b.outputs):], b.Features.Values)
}

// seesPlace reports whether s uses a block's place in the frame.
func (s *MaskStage) seesPlace(m *Model) bool {
	return s.Context.Inputs == segment.ContextInputs(m.MaskFeatures())
}

// describeMasks says in words how m makes its masks.
func (m *Model) describeMasks() string {
	s := m.Masks
	blocks, borders := "judged alone", "fitted to each picture"
	switch {
	case s != nil && s.seesPlace(m):
		blocks = "in their context and place"
	case s != nil:
		blocks = "in their context"
	case m.Context:
		blocks = "with their neighbours' votes"
	}
	if s != nil && s.Cells != nil {
		borders = "learned from the marks"
	}
	return "blocks " + blocks + "; borders " + borders
}

func (s *MaskStage) nets() map[string]*perceptron.Net {
	nets := map[string]*perceptron.Net{}
	if s.Context != nil {
		nets["context_weights"] = s.Context
	}
	if s.Cells != nil {
		nets["cell_weights"] = s.Cells
	}
	return nets
}

func (s *MaskStage) store(a arrays) {
	for name, net := range s.nets() {
		a[name] = net.Weights
	}
}

func (s *MaskStage) restore(a arrays, _ *Model) {
	for name, net := range s.nets() {
		net.Weights = a[name]
	}
}

func (s *MaskStage) validate(m *Model) error {
	fits := func(net *perceptron.Net, inputs int) bool {
		return net != nil && net.Fits(inputs, m.Outputs()) && finite(net.Weights)
	}
	inputs := segment.ContextInputs(m.MaskFeatures())
	contextFits := fits(s.Context, inputs) || fits(s.Context, inputs-segment.PlaceInputs)
	cellsFit := s.Cells == nil || fits(s.Cells, segment.CellInputs(len(m.Classes)))
	slopesFit := s.Slopes == nil || (s.Cells != nil && len(s.Slopes) == len(m.Classes))
	if !m.Context || !contextFits || !cellsFit || !slopesFit {
		return errors.New("the mask stage does not fit the chart and the classes")
	}
	return nil
}
