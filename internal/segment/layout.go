package segment

import (
	"image"
	"iter"

	"streamcode/internal/simd"
)

const (
	// CellSide is the side of a cell in pixels.
	CellSide = simd.CellSide
	// BlockSide is the side of a block in pixels. A row of its cells fills one vector.
	BlockSide  = blockCells * CellSide
	blockCells = simd.Lanes
	blockArea  = blockCells * blockCells // in cells
)

// A Picture is grey or BGR pixels, row by row without padding. It is at least a block each way.
type Picture struct {
	Layout
	Channels int
	Colour   bool // if false, BGR pixels count as grey ones
	Pix      []uint8
}

// row returns the nearest row to y that the picture has.
func (p Picture) row(y int) []uint8 {
	stride := p.Width * p.Channels
	return p.Pix[min(max(y, 0), p.Height-1)*stride:][:stride]
}

// A Layout places blocks and cells on a picture of some size, row by row. The last
// cells may reach past its edge, whereas the last blocks are shifted inward to end at it.
type Layout struct{ Width, Height int }

// CellCols returns the number of cells in a row.
func (l Layout) CellCols() int { return (l.Width + CellSide - 1) / CellSide }

// CellRows returns the number of cells in a column.
func (l Layout) CellRows() int { return (l.Height + CellSide - 1) / CellSide }

func (l Layout) blockCols() int  { return (l.Width + BlockSide - 1) / BlockSide }
func (l Layout) blockRows() int  { return (l.Height + BlockSide - 1) / BlockSide }
func (l Layout) numBlocks() int  { return l.blockCols() * l.blockRows() }
func (l Layout) paddedCols() int { return l.blockCols() * blockCells }

// corner returns the top left cell of a block.
func (l Layout) corner(block int) image.Point {
	cols := l.blockCols()
	return image.Pt(firstCell(block%cols, l.Width), firstCell(block/cols, l.Height))
}

// firstCell returns the first cell of a block, along a side of so many pixels.
func firstCell(block, pixels int) int {
	return min(block*blockCells, (pixels+CellSide-1)/CellSide-blockCells)
}

// A blend lies between two things in a row: it is 1−weight of the first, and weight of the second.
type blend struct {
	first, second int
	weight        float32
}

// betweenBlocks returns where a cell lies between the centres of blocks, along a side of so many pixels.
func betweenBlocks(cell, pixels int) blend {
	last := (pixels - 1) / BlockSide
	first := min(max(cell-blockCells/2, 0)/blockCells, max(last-1, 0))
	second := min(first+1, last)
	start, end := firstCell(first, pixels), firstCell(second, pixels)
	weight := (float32(cell-start) - (blockCells-1)/2.0) / float32(max(end-start, 1))
	return blend{first, second, min(max(weight, 0), 1)}
}

func (b blend) of(first, second float32) float32 { return first + b.weight*(second-first) }

// Neighbours yields the blocks within reach of a block, itself included, with their offsets from it.
func (l Layout) Neighbours(block, reach int) iter.Seq2[int, image.Point] {
	return func(yield func(int, image.Point) bool) {
		cols, rows := l.blockCols(), l.blockRows()
		col, row := block%cols, block/cols
		for y := max(row-reach, 0); y < min(row+reach+1, rows); y++ {
			for x := max(col-reach, 0); x < min(col+reach+1, cols); x++ {
				if !yield(y*cols+x, image.Pt(x-col, y-row)) {
					return
				}
			}
		}
	}
}
