package models

import (
	"slices"

	"streamcode/classifier"
	"streamcode/internal/order"
	"streamcode/internal/segment"
)

// WithClasses returns a copy of m with more classes after its own. They never win
// until they are taught, and the copy's Smoothness and Card do not yet cover them.
func (m *Model) WithClasses(added []string) *Model {
	wider := *m
	wider.Classes = slices.Concat(m.Classes, added)
	if len(added) == 0 {
		return &wider
	}
	insert := func(row []float32, value float32) []float32 {
		return slices.Insert(slices.Clone(row), len(m.Classes), slices.Repeat([]float32{value}, len(added))...)
	}
	rows := slices.Collect(slices.Chunk(m.Block.Linear.Weights(), m.Outputs()))
	var weights []float32
	for _, row := range rows[:len(rows)-1] {
		weights = append(weights, insert(row, 0)...)
	}
	weights = append(weights, insert(rows[len(rows)-1], -1)...) // the biases; the old scores add up to 0
	wider.Block.Linear = classifier.NewLinear(wider.Outputs(), weights)
	wider.Kernel, wider.Masks = nil, nil
	if m.Kernel != nil {
		wider.Frame = FrameRule{Sharpness: m.Block.Sharpness}
	}

	if r := m.Rejection; r != nil {
		const floor = 0.5
		wider.Rejection = &Rejection{Floors: insert(r.Floors, floor), Sure: insert(r.Sure, 0), Corrections: r.Corrections}
		if m.Masks != nil { // whose chances the floors were set for
			wider.Masks = m.Masks.withClasses(m, len(added))
		}
	}
	return &wider
}

// withClasses returns the context net of m's stage, with room for more classes that it never gives.
func (s *MaskStage) withClasses(m *Model, added int) *MaskStage {
	const never = -100 // a score
	// withGap returns the numbers below n, with -1 for each added class at an index.
	withGap := func(n, at int) []int {
		return slices.Insert(order.Upto(n), at, slices.Repeat([]int{-1}, added)...)
	}
	features := withGap(m.MaskFeatures(), segment.Statistics+len(m.Classes))
	inputs := segment.ContextColumns(features, m.MaskFeatures(), s.seesPlace(m))
	net := s.Context.Rearranged(inputs, withGap(m.Outputs(), len(m.Classes)))
	offsets := append(make([]float32, len(m.Classes)), slices.Repeat([]float32{never}, added)...)
	return &MaskStage{Context: net.Shifted(offsets)}
}

// ApplyCorrections overrules the chances of a scored block that lies nearest to an atom
// of the Rejection's Corrections. The block's own best output is then certain.
func (m *Model) ApplyCorrections(chances []float32, b *Block) (applied bool) {
	if int(b.Nearest[0]) < len(m.Novelty.Radii)-m.Rejection.Corrections {
		return false
	}
	best, _ := classifier.Best(b.outputs)
	clear(chances)
	chances[best] = 1
	return true
}
