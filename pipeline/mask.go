package pipeline

import (
	"image"
	"iter"
	"math"

	"streamcode/internal/scratch"
	"streamcode/plugins"
)

// A Mask labels a frame in square cells, which may be as small as a pixel.
type Mask struct {
	Grid   plugins.Grid // the size of the frame's Image
	Cell   int          // a cell's side in pixels; the last ones may jut out of the frame
	Labels []int16      // a Label for each cell, row by row; empty if there is no mask

	// Leads says by how much each cell's label outscores the next, which places
	// a border between two cells. If it is empty, borders lie halfway.
	Leads []float32
}

// A Span is a stretch of pixels with one label. It starts where the one before
// it in the row ends.
type Span struct {
	Label Label
	End   int
}

// Rows yields the rows of a mask from the top, each as its spans, which are valid
// until the next row. Neighbouring spans have different labels.
type Rows = iter.Seq2[int, []Span]

// Reset gives m a new size, reusing its memory. The labels are then undefined.
func (m *Mask) Reset(grid plugins.Grid, cell int) {
	m.Grid, m.Cell, m.Leads = grid, cell, m.Leads[:0]
	m.Labels = scratch.Resize(m.Labels, m.Cols()*m.Rows())
}

// Cols returns the number of cells in a row.
func (m *Mask) Cols() int { return (m.Grid.Width + m.Cell - 1) / m.Cell }

// Rows returns the number of cells in a column.
func (m *Mask) Rows() int { return (m.Grid.Height + m.Cell - 1) / m.Cell }

// MaskBlocks sets r.Mask to the labels of r.Blocks.
func (r *Result) MaskBlocks() {
	r.Mask.Reset(r.Grid, plugins.BlockSize)
	for i, block := range r.Blocks {
		r.Mask.Labels[i] = int16(block.Label)
	}
}

// SourceMask returns r.Mask at the size of f's source. What a crop has left out is Empty.
func (r *Result) SourceMask(f *Frame) Rows {
	shown, size := f.Shown(), f.SourceSize()
	return func(yield func(int, []Span) bool) {
		outside := func(from, to int) bool {
			for y := from; y < to; y++ {
				if !yield(y, []Span{{Empty, size.X}}) {
					return false
				}
			}
			return true
		}
		if !outside(0, shown.Min.Y) {
			return
		}
		var row []Span
		for y, spans := range r.Mask.Scan(shown.Size()) {
			row = extend(row[:0], Empty, shown.Min.X)
			for _, s := range spans {
				row = extend(row, s.Label, shown.Min.X+s.End)
			}
			row = extend(row, Empty, size.X)
			if !yield(shown.Min.Y+y, row) {
				return
			}
		}
		outside(shown.Max.Y, size.Y)
	}
}

// SourceSize returns the size of f's source, before any crop or reduction.
func (f *Frame) SourceSize() image.Point {
	if f.Width == 0 {
		return f.Shown().Max
	}
	return image.Pt(f.Width, f.Height)
}

// extend labels a row up to end.
func extend(row []Span, label Label, end int) []Span {
	last := len(row) - 1
	switch {
	case end == 0, last >= 0 && row[last].End == end:
	case last >= 0 && row[last].Label == label:
		row[last].End = end
	default:
		row = append(row, Span{label, end})
	}
	return row
}

// Scan returns m stretched to a size. Borders lie where the leads of the cells,
// interpolated, cancel. So a slanting border is a line and not a staircase.
func (m *Mask) Scan(size image.Point) Rows {
	return func(yield func(int, []Span) bool) {
		across, down := newAxis(size.X, m.Grid.Width, m.Cell), newAxis(size.Y, m.Grid.Height, m.Cell)
		var patches []patch
		var row []Span
		y := 0
		for j, end := range down.ends {
			if y == end {
				continue
			}
			below := min(j+1, len(down.ends)-1)
			if end == y+1 && down.weights[y] == 0 { // at the mask's own size
				below = j
			}
			patches = m.appendPatches(patches[:0], j, below, across.ends)
			for ; y < end; y++ {
				row = appendRow(row[:0], patches, across.weights, down.weights[y])
				if !yield(y, row) {
					return
				}
			}
		}
	}
}

// fullWeight is the weight of a cell at its own centre.
const fullWeight = 256

// An axis places the pixels of a row or column between the centres of the cells.
type axis struct {
	ends    []int // for each cell: the first pixel that is at or past the next one's centre
	weights []int // for each pixel: that of the next cell
}

// newAxis stretches a side of so many pixels in the frame to n.
func newAxis(n, side, cell int) axis {
	cells := (side + cell - 1) / cell
	a := axis{ends: make([]int, cells), weights: make([]int, n)}
	for i := range n {
		centre := (float64(i)+0.5)*float64(side)/float64(n*cell) - 0.5
		at := min(max(int(math.Round(centre*fullWeight)), 0), (cells-1)*fullWeight)
		a.ends[at/fullWeight], a.weights[i] = i+1, at%fullWeight
	}
	for i := 1; i < cells; i++ {
		a.ends[i] = max(a.ends[i], a.ends[i-1])
	}
	return a
}

// A claim is a label and its lead, at a cell or between cells.
type claim struct {
	label int16
	lead  float32
}

// towards returns the claim that is part of the way from c to another. Its lead is positive.
func (c claim) towards(other claim, weight int) claim {
	const least = 1e-3
	own, rival := float32(fullWeight-weight)*c.lead, float32(weight)*other.lead
	switch {
	case c.label == other.label:
		return claim{c.label, own + rival + least}
	case own >= rival:
		return claim{c.label, own - rival + least}
	default:
		return claim{other.label, rival - own + least}
	}
}

// A patch is the pixels between the centres of four cells, or of more if they agree.
type patch struct {
	topLeft, topRight, bottomLeft, bottomRight claim

	uniform bool
	end     int
}

// appendPatches appends those between two rows of cells.
func (m *Mask) appendPatches(patches []patch, upper, lower int, ends []int) []patch {
	cols := len(ends)
	top, bottom := m.Labels[upper*cols:][:cols], m.Labels[lower*cols:][:cols]
	at := func(row, col int) claim {
		if len(m.Leads) == 0 {
			return claim{m.Labels[row*cols+col], 1}
		}
		return claim{m.Labels[row*cols+col], m.Leads[row*cols+col]}
	}
	for i := 0; i < cols; i++ {
		if run := agreeing(top[i:], bottom[i:]); run > 1 {
			i += run - 2
			patches = append(patches, patch{topLeft: claim{label: top[i]}, uniform: true, end: ends[i]})
			continue
		}
		next := min(i+1, cols-1)
		patches = append(patches, patch{at(upper, i), at(upper, next), at(lower, i), at(lower, next), false, ends[i]})
	}
	return patches
}

// agreeing returns for how many columns two rows keep the label that both begin with.
func agreeing(top, bottom []int16) int {
	type four = [4]int16 // compared as one word
	label, n := top[0], 0
	same := four{label, label, label, label}
	for n+4 <= len(top) && four(top[n:]) == same && four(bottom[n:]) == same {
		n += 4
	}
	for n < len(top) && top[n] == label && bottom[n] == label {
		n++
	}
	return n
}

// appendRow labels the row in which the bottom corners of the patches have the weight down.
func appendRow(row []Span, patches []patch, across []int, down int) []Span {
	x := 0
	for i := range patches {
		p := &patches[i]
		if p.uniform {
			row, x = extend(row, Label(p.topLeft.label), p.end), p.end
			continue
		}
		left, right := p.topLeft.towards(p.bottomLeft, down), p.topRight.towards(p.bottomRight, down)
		if left.label != right.label {
			border := int(fullWeight * left.lead / (left.lead + right.lead))
			for x < p.end && across[x] <= border {
				x++
			}
			row = extend(row, Label(left.label), x)
		}
		row, x = extend(row, Label(right.label), p.end), p.end
	}
	return row
}
