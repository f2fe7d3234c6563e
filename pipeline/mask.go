package pipeline

import (
	"image"
	"iter"
	"math"
	"sort"

	"streamcode/internal/scratch"
	"streamcode/plugins"
)

// A Mask labels a frame in square cells, which may be as small as a pixel.
type Mask struct {
	Grid   plugins.Grid // the size of the frame's Image
	Cell   int          // a cell's side in pixels; the last ones may jut out of the frame
	Labels []int16      // a Label for each cell, row by row; empty if there is no mask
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
	m.Grid, m.Cell = grid, cell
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

// Scan returns m stretched to a size. Each pixel takes the label with the most
// weight among the four cells around it, as in bilinear interpolation, so that a
// slanting border is a line and not a staircase.
func (m *Mask) Scan(size image.Point) Rows {
	return func(yield func(int, []Span) bool) {
		across, down := newAxis(size.X, m.Grid.Width, m.Cell), newAxis(size.Y, m.Grid.Height, m.Cell)
		cols := m.Cols()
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
			patches = appendPatches(patches[:0], m.Labels[j*cols:][:cols], m.Labels[below*cols:][:cols], across.ends)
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

// A patch is the pixels between the centres of four cells, or of more if they agree.
type patch struct {
	corners [4]int16 // top left, top right, bottom left, bottom right
	end     int
}

func appendPatches(patches []patch, top, bottom []int16, ends []int) []patch {
	last := len(top) - 1
	for i := 0; i <= last; i++ {
		next := min(i+1, last)
		p := patch{corners: [4]int16{top[i], top[next], bottom[i], bottom[next]}}
		if p.isUniform() && i < last {
			i += agreeing(top[i:], bottom[i:]) - 2
		}
		p.end = ends[i]
		patches = append(patches, p)
	}
	return patches
}

func (p *patch) isUniform() bool {
	return p.corners == [4]int16{p.corners[0], p.corners[0], p.corners[0], p.corners[0]}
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
		if p.isUniform() {
			row, x = extend(row, Label(p.corners[0]), p.end), p.end
			continue
		}
		// The weight of each corner's label, at the left and at the right of the patch.
		var left, right [4]int
		for k, label := range p.corners {
			if label == p.corners[0] {
				left[k] += fullWeight - down
			}
			if label == p.corners[1] {
				right[k] += fullWeight - down
			}
			if label == p.corners[2] {
				left[k] += down
			}
			if label == p.corners[3] {
				right[k] += down
			}
		}
		winner := func(x int) Label {
			best, most := 0, 0
			for k := range p.corners {
				if weight := left[k]*(fullWeight-across[x]) + right[k]*across[x]; weight > most {
					best, most = k, weight
				}
			}
			return Label(p.corners[best])
		}
		// The weights are linear in x, so a label wins one stretch at most.
		for x < p.end {
			label, start := winner(x), x
			x = p.end
			if winner(x-1) != label {
				x = start + 1 + sort.Search(x-start-2, func(i int) bool { return winner(start+1+i) != label })
			}
			row = extend(row, label, x)
		}
	}
	return row
}
