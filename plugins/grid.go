package plugins

import "image"

// BlockSize is the side of a block in pixels.
const BlockSize = 32

// Grid is the set of blocks that cover a frame of at least BlockSize pixels
// each way. Blocks are numbered row by row. Where a side is no multiple of
// BlockSize, the last row or column is shifted inward to end at the edge.
type Grid struct {
	Width, Height int // of the frame, in pixels
}

// Cols returns the number of blocks in a row.
func (g Grid) Cols() int { return (g.Width + BlockSize - 1) / BlockSize }

// Rows returns the number of blocks in a column.
func (g Grid) Rows() int { return (g.Height + BlockSize - 1) / BlockSize }

// Len returns the number of blocks.
func (g Grid) Len() int { return g.Cols() * g.Rows() }

// Bounds returns the pixels of block i.
func (g Grid) Bounds(i int) image.Rectangle {
	cols := g.Cols()
	x := min(i%cols*BlockSize, g.Width-BlockSize)
	y := min(i/cols*BlockSize, g.Height-BlockSize)
	return image.Rectangle{Min: image.Pt(x, y), Max: image.Pt(x+BlockSize, y+BlockSize)}
}
