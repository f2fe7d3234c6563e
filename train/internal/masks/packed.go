package masks

import (
	"math"

	"streamcode/internal/segment"
)

// packedBlocks keeps the features of a view's blocks in half the memory, as they
// are most of what the stage holds. Each keeps its leading 8 bits, and the
// context net is trained with far more noise than that rounding makes.
type packedBlocks struct {
	blocks   segment.Blocks // without the features' numbers
	features []uint16       // the upper half of each
}

func pack(b segment.Blocks) packedBlocks {
	const half = 1 << 15 // of the last bit that is kept
	features := make([]uint16, len(b.Features.Data))
	for i, v := range b.Features.Data {
		features[i] = uint16((math.Float32bits(v) + half) >> 16)
	}
	b.Features.Data = nil
	return packedBlocks{b, features}
}

func (p packedBlocks) unpack() segment.Blocks {
	b := p.blocks
	b.Features.Data = make([]float32, len(p.features))
	for i, upper := range p.features {
		b.Features.Data[i] = math.Float32frombits(uint32(upper) << 16)
	}
	return b
}
