package network

import (
	"image"

	"streamcode/plugins"
)

const (
	// A run takes some 200 bytes a pixel, so a frame of more blocks than tileSide² is run in tiles.
	tileSide = 48
	// A tile's outer blocks serve only as the surroundings of the others.
	tileMargin = 2
	// leastSide keeps a network's last maps from shrinking to nothing, in blocks.
	leastSide = 2
)

// A tile is a part of a frame that is run by itself.
type tile struct {
	window image.Rectangle // in pixels; whole blocks, so it may reach beyond the frame
	rows   [][]int         // of the blocks that it describes
}

// tiles covers a grid.
func tiles(grid plugins.Grid) (all []tile) {
	whole := image.Rect(0, 0, grid.Cols(), grid.Rows())
	padded := whole.Union(image.Rect(0, 0, leastSide, leastSide))
	step := whole.Size()
	if grid.Len() > tileSide*tileSide {
		step = image.Pt(tileSide-2*tileMargin, tileSide-2*tileMargin)
	}
	for top := 0; top < grid.Rows(); top += step.Y {
		for left := 0; left < grid.Cols(); left += step.X {
			core := image.Rect(left, top, left+step.X, top+step.Y).Intersect(whole)
			window := core.Inset(-tileMargin).Intersect(padded)
			t := tile{window: image.Rectangle{Min: window.Min.Mul(plugins.BlockSize), Max: window.Max.Mul(plugins.BlockSize)}}
			for y := core.Min.Y; y < core.Max.Y; y++ {
				row := make([]int, core.Dx())
				for i := range row {
					row[i] = y*grid.Cols() + core.Min.X + i
				}
				t.rows = append(t.rows, row)
			}
			all = append(all, t)
		}
	}
	return all
}
