package train

import (
	"slices"

	"streamcode/models"
)

// Most blocks of a picture of scratched steel show plain steel, so the block
// classifier learns to split plain steel between the two classes. Such a class
// is partial: its usual blocks score as another class's do, and a few score far
// beyond them. Only those few should carry its label.

// confinePartialClasses lowers the block classifier's bias for each partial
// class, until its background class keeps nearly all of its own blocks.
func confinePartialClasses(m *models.Model, h *heldOutScores) {
	const (
		// The blocks of such a pair are often confused, and yet their frames are well told apart.
		often, well = 0.1, 0.7
		enough      = 200 // blocks of a class
	)
	if m.Kernel == nil { // frames are then judged by these same scores
		return
	}
	numClasses := len(m.Classes)
	byClass := make([]scored, numClasses)
	for _, block := range h.blocks {
		byClass[block.class()] = append(byClass[block.class()], block)
	}
	blocks, frames := h.blocks.confusion(numClasses), h.crops.confusion(numClasses)
	wellKnown := func(class int) bool { return len(byClass[class]) >= enough && frames.Recall(class) >= well }

	offsets := make([]float32, numClasses)
	for background := range numClasses {
		for partial, rate := range blocks.Rates(background)[:numClasses] {
			if background == partial || rate < often || !wellKnown(partial) || !wellKnown(background) {
				continue
			}
			own, other := leads(byClass[partial], partial, background), leads(byClass[background], partial, background)
			if isPartial(own, other) {
				offsets[partial] = min(offsets[partial], -exceeded(other, models.BlockAlarms/3))
			}
		}
	}
	for partial, offset := range offsets {
		if offset < 0 {
			m.Frame.Partial = append(m.Frame.Partial, partial)
		}
	}
	m.Block.Linear = m.Block.Linear.Shifted(offsets)
}

// leads returns by how much class a outscores class b in each block, sorted.
func leads(blocks scored, a, b int) []float32 {
	leads := make([]float32, len(blocks))
	for i, block := range blocks {
		leads[i] = block.score(a) - block.score(b)
	}
	slices.Sort(leads)
	return leads
}

// isPartial takes the leads of a class over another, in its own blocks and in the other's.
func isPartial(own, other []float32) bool {
	const rare, lopsided = 0.01, 5
	var beyond, below float32 // how far each reaches past the other's range
	for _, lead := range own {
		beyond += max(lead-exceeded(other, rare), 0) / float32(len(own))
	}
	for _, lead := range other {
		below += max(exceeded(own, 1-rare)-lead, 0) / float32(len(other))
	}
	return exceeded(own, 0.5) < exceeded(other, 0.25) && beyond > lopsided*below
}
