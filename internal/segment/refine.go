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
	scores := resize(&f.scores, net.Classes, units.Cols)
	f.leads = scratch.Resize(f.leads, units.Cols)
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
		simd.Leaders(f.leaders, f.leads, scores)
		copy(dst.Leads[y*cols:], f.leads[:cols])
		labels := dst.Labels[y*cols:][:cols]
		for x, class := range f.leaders[:cols] {
			labels[x] = int16(class)
		}
	}
}
