package segment

import (
	"image"

	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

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
	p.Layout = l
	p.values = resize(&p.memory, padded(chances.Rows), 2*classes)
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
	across, down := betweenBlocks(cell.X, p.Width), betweenBlocks(cell.Y, p.Height)
	cols := p.blockCols()
	inRow := func(row, i int) float32 {
		return across.of(p.values.Row(row*cols + across.first)[i], p.values.Row(row*cols + across.second)[i])
	}
	for i := range p.values.Cols {
		dst = append(dst, down.of(inRow(down.first, i), inRow(down.second, i)))
	}
	return dst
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
	kept.row = row
	kept.values = scratch.Resize(kept.values, p.values.Cols*cols)
	for x := range cols {
		across := betweenBlocks(x, p.Width)
		left, right := p.values.Row(first+across.first), p.values.Row(first+across.second)
		for i := range left {
			kept.values[i*cols+x] = across.of(left[i], right[i])
		}
	}
	return simd.Vecs(kept.values)
}
