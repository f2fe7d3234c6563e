package pipeline

import (
	"math"

	"streamcode/internal/scratch"
)

// A surface is the class of some blocks, and the highest of their novelties. That
// is held as its bits, which order as the numbers do and are quicker to compare.
type surface struct {
	class   int32
	novelty uint32
}

// noSurface stands for an Empty block, and for one outside the frame.
var noSurface = surface{int32(Empty), math.MaxUint32}

// borderReach is how many blocks away the surfaces on the sides of a border may end.
const borderReach = 3

// excuseBorders lowers the novelty of each block that lies between two different
// surfaces to theirs: it is unlike the training data only because it shows both.
func (l *Labeller) excuseBorders(r *Result, w *workspace) {
	// The blocks are laid out with a margin, so that no step leaves the slice.
	cols, rows := r.Grid.Cols(), r.Grid.Rows()
	stride := cols + 2*borderReach
	place := func(row, col int) int { return (row+borderReach)*stride + col + borderReach }
	w.surfaces = scratch.Resize(w.surfaces, stride*(rows+2*borderReach))
	for i := range w.surfaces {
		w.surfaces[i] = noSurface
	}
	for row := range rows {
		for col, b := range r.Blocks[row*cols:][:cols] {
			if b.Label != Empty {
				w.surfaces[place(row, col)] = surface{int32(w.classes[row*cols+col]), math.Float32bits(b.Novelty)}
			}
		}
	}

	limit := min(l.threshold, 1)
	for row := range rows {
		for col := range cols {
			b := &r.Blocks[row*cols+col]
			if b.Novelty <= limit {
				continue
			}
			b.Novelty = noveltyAsBorder(w.surfaces, place(row, col), stride)
			if b.Novelty <= l.threshold {
				b.Label = Label(w.classes[row*cols+col])
			}
		}
	}
}

// noveltyAsBorder looks along each line through a block for different surfaces
// on its two sides, with at most one other block between them. It returns the
// least novelty that such surfaces have, or the block's own.
func noveltyAsBorder(blocks []surface, at, stride int) float32 {
	least := blocks[at].novelty
	for _, step := range [...]int{1, stride, stride + 1, stride - 1} {
		ahead, farAhead := join(blocks[at+step], blocks[at+2*step]), join(blocks[at+2*step], blocks[at+3*step])
		behind, farBehind := join(blocks[at-step], blocks[at-2*step]), join(blocks[at-2*step], blocks[at-3*step])
		least = min(least, between(ahead, behind), between(ahead, farBehind), between(farAhead, behind))
	}
	return math.Float32frombits(least)
}

// join returns the surface of two blocks in a line, which must have one class.
// The frame may cut off the second.
func join(first, second surface) surface {
	novelty := max(first.novelty, second.novelty)
	if first.class != second.class {
		novelty = noSurface.novelty
	}
	if second.class == int32(Empty) {
		novelty = first.novelty
	}
	return surface{first.class, novelty}
}

// between returns the novelty of a border between two surfaces, which must differ.
func between(a, b surface) uint32 {
	novelty := max(a.novelty, b.novelty)
	if a.class == b.class {
		novelty = noSurface.novelty
	}
	return novelty
}
