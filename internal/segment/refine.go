package segment

import (
	"image"

	"streamcode/internal/perceptron"
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// The cell net's inputs are 1, the cell's measures sharp and blurred, and then its prior.
const ownInputs = 1 + 2*measures

// CellInputs returns the number of the cell net's inputs.
func CellInputs(classes int) int { return ownInputs + 2*classes }

// A Prior holds what the cell net is told of each block: the chance of each
// class, and its logarithm. A cell gets those of the four nearest blocks, interpolated.
type Prior struct {
	Layout
	values simd.Matrix // a row for each block
	memory []float32
}

// Reset fills p from the chances of a picture's blocks.
func (p *Prior) Reset(l Layout, chances simd.Matrix) {
	const least = 0.003 // is added to a chance, so that a cell can overrule any block
	classes := chances.Cols
	p.Layout, p.values = l, resize(&p.memory, padded(chances.Rows), 2*classes)
	clear(p.memory)
	for i := range chances.Rows {
		copy(p.values.Row(i)[classes:], chances.Row(i))
	}
	simd.Log2(simd.Vecs(p.memory), least)
	for i := range chances.Rows {
		copy(p.values.Row(i), chances.Row(i))
	}
}

// AppendAt appends a cell's prior to dst.
func (p *Prior) AppendAt(dst []float32, cell image.Point) []float32 {
	across, down, cols := betweenBlocks(cell.X, p.Width), betweenBlocks(cell.Y, p.Height), p.blockCols()
	inRow := func(row, i int) float32 {
		return across.of(p.values.Row(row*cols + across.first)[i], p.values.Row(row*cols + across.second)[i])
	}
	for i := range p.values.Cols {
		dst = append(dst, down.of(inRow(down.first, i), inRow(down.second, i)))
	}
	return dst
}

// AppendCell appends those of a cell's inputs that come before its prior. It is
// quickest if the cells come row by row.
func (f *Frame) AppendCell(dst []float32, cell image.Point) []float32 {
	dst = append(dst, 1)
	for _, level := range []int{0, cellBlurs} {
		row := f.cells().row(level, cell.Y)
		for i := range measures {
			dst = append(dst, row.Row(i)[cell.X])
		}
	}
	return dst
}

// Refine labels each cell by the cell net.
func (f *Frame) Refine(dst Cells, net *perceptron.Net, prior *Prior) {
	cells := f.cells()
	cols := cells.CellCols()
	units := resize(&f.units, net.Units(), cells.paddedCols())
	scores := resize(&f.scores, net.Classes+1, units.Cols)
	scores, leads := scores.Part(0, 0, net.Classes, scores.Cols), scores.Row(net.Classes)
	f.leaders = scratch.Resize(f.leaders, units.Cols)
	f.spread[0].row, f.spread[1].row = -1, -1
	fill(units.Row(0), 1)

	for y := range cells.CellRows() {
		sharp, blurred := cells.row(0, y), cells.row(cellBlurs, y)
		for i := range measures {
			copy(units.Row(1+i), sharp.Row(i))
			copy(units.Row(1+measures+i), blurred.Row(i))
		}
		down := betweenBlocks(y, cells.Height)
		upper, lower := simd.Broadcast(1-down.weight), simd.Broadcast(down.weight)
		above, below := f.spreadAcross(prior, down.first), f.spreadAcross(prior, down.second)
		simd.Combine(simd.Vecs(units.Data[ownInputs*units.Cols:net.Inputs*units.Cols]), &upper, above, &lower, below)

		net.ScoreColumns(scores, units)
		simd.Leaders(f.leaders, leads, scores)
		copy(dst.Leads[y*cols:], leads[:cols])
		labels := dst.Labels[y*cols:][:cols]
		for x, class := range f.leaders[:cols] {
			labels[x] = int16(class)
		}
	}
}

// A spreadRow is the prior of a row of blocks, interpolated to each column of cells.
type spreadRow struct {
	row    int
	values []float32 // a row for each of the prior's values
}

// spreadAcross returns the values of a spreadRow. The last two are kept.
func (f *Frame) spreadAcross(p *Prior, row int) []simd.Vec {
	kept := &f.spread[row%2]
	if kept.row == row {
		return simd.Vecs(kept.values)
	}
	cols, first := p.paddedCols(), row*p.blockCols()
	kept.row, kept.values = row, scratch.Resize(kept.values, p.values.Cols*cols)
	for x := range cols {
		across := betweenBlocks(x, p.Width)
		left, right := p.values.Row(first+across.first), p.values.Row(first+across.second)
		for i := range left {
			kept.values[i*cols+x] = across.of(left[i], right[i])
		}
	}
	return simd.Vecs(kept.values)
}
