package segment

import (
	"image"

	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// A gap compares a pixel with the mean of two others, which lie at these offsets.
type gap [2]image.Point

func slope(dx, dy int) gap { return gap{{dx, dy}, {dx, dy}} }
func ridge(dx, dy int) gap { return gap{{dx, dy}, {-dx, -dy}} }

// gaps are the measures of a cell's texture.
var gaps = [...]gap{slope(1, 0), slope(0, 1), ridge(2, 0), ridge(0, 2), ridge(1, 1), ridge(-1, 1)}

const (
	gapReach = 2 // the farthest offset in a gap
	colours  = 3 // the measures of a cell's colour
	measures = colours + len(gaps)

	// dark is added to the sum of a cell's pixels, so that noise in shadows stays small.
	dark = 8 * CellSide * CellSide

	// margin is the number of cells by which a row is extended on each side, for blurring.
	margin = simd.Lanes
	// cellBlurs is the number of times that the measures are blurred, each twice as widely as the last.
	cellBlurs = 2
	// keptRows is the number of blurred rows that are kept at each level. It
	// covers a block, and no row is computed twice on the way down a picture.
	keptRows = blockCells
)

// cellMeasures holds the colour and texture of each cell of a picture, as logarithms.
//
// A row of cells is a matrix with a row for each measure. Blurred rows are made
// on demand, and only the last few are kept, so that they stay in the cache.
type cellMeasures struct {
	Layout
	stride int                 // between the measures of a row, margins included
	sharp  []float32           // every row
	means  [][measures]float32 // of each block

	blurred [cellBlurs][keptRows]struct {
		y    int
		data []float32
	}
	vertical    []float32
	grey, black []uint8
	block       blockMeasures
	sums        [measures]simd.Vec
}

// measure fills in the sharp rows, and the blocks' means. It lends the cells of
// each block to visit, unless that is nil, while they are still in the cache.
func (c *cellMeasures) measure(p Picture, visit func(block int, cells *blockMeasures)) {
	c.Layout = p.Layout
	c.stride = c.paddedCols() + 2*margin
	c.sharp = scratch.Resize(c.sharp, c.CellRows()*measures*c.stride)
	for level := range c.blurred {
		for i := range c.blurred[level] {
			c.blurred[level][i].y = -1
		}
	}
	c.means = scratch.Resize(c.means, c.numBlocks())

	y := 0
	for block := range c.means {
		for end := c.corner(block).Y + blockCells; y < end; y++ {
			c.measureRow(p, y)
		}
		c.loadBlock(&c.block, 0, block)
		simd.DotsWith(c.sums[:], c.block[:], blockCells, cellShares[:])
		for i := range c.sums {
			c.means[block][i] = c.sums[i].Sum()
		}
		if visit != nil {
			visit(block, &c.block)
		}
	}
}

// measureRow fills in a sharp row. The rows must come in order, from the top.
func (c *cellMeasures) measureRow(p Picture, y int) {
	greyStride := c.paddedCols()*CellSide + 2*gapReach
	c.grey = scratch.Resize(c.grey, (CellSide+2*gapReach)*greyStride)
	c.loadGrey(p, y, greyStride)
	row := c.row(0, y)
	at := func(offset image.Point) []uint8 {
		return c.grey[(gapReach+offset.Y)*greyStride+gapReach+offset.X:]
	}
	c.measureColour(row, p, y, at(image.Point{}), greyStride)
	for i, g := range gaps {
		const quiet = 8 // a sum below which a gap is mostly rounding
		sums := simd.Vecs(row.Row(colours + i))
		simd.CellGaps(sums, at(image.Point{}), at(g[0]), at(g[1]), greyStride)
		simd.Log2(sums, quiet)
	}
	c.extend(c.rowData(0, y))
}

// loadGrey moves the band of grey pixels down to cell row y, repeating the picture's edges.
func (c *cellMeasures) loadGrey(p Picture, y, stride int) {
	kept := 0
	if y > 0 {
		kept = copy(c.grey, c.grey[CellSide*stride:]) / stride
	}
	for i := kept; i < len(c.grey)/stride; i++ {
		line, source := c.grey[i*stride:][:stride], p.row(y*CellSide-gapReach+i)
		pixels := line[gapReach:][:p.Width]
		if p.Channels == 1 {
			copy(pixels, source)
		} else {
			simd.GreyFromBGR(pixels, source)
		}
		fill(line[:gapReach], pixels[0])
		fill(line[gapReach+p.Width:], pixels[p.Width-1])
	}
}

// measureColour sets the first measures of a row: the logarithm of green, and
// those of blue and red less that. A grey picture, whose pixels are given, has no tint.
func (c *cellMeasures) measureColour(row simd.Matrix, p Picture, y int, grey []uint8, greyStride int) {
	green, blue, red := simd.Vecs(row.Row(0)), simd.Vecs(row.Row(1)), simd.Vecs(row.Row(2))
	if p.Channels == 1 || !p.Colour {
		c.black = scratch.Resize(c.black, CellSide*greyStride) // which nothing writes to
		simd.CellGaps(green, grey, c.black, c.black, greyStride)
		simd.Log2(green, dark)
		clear(blue)
		clear(red)
		return
	}
	simd.CellColours(blue, green, red, p.Pix[y*CellSide*p.Width*p.Channels:], p.Width)
	simd.Log2(green, dark)
	for _, tint := range [][]simd.Vec{blue, red} {
		simd.Log2(tint, dark)
		simd.AddScaled(tint, &minusOne, green)
	}
}

// extend repeats the first and the last cell of each measure over the margins.
func (c *cellMeasures) extend(data []float32) {
	end := margin + c.CellCols()
	for i := range measures {
		line := data[i*c.stride:][:c.stride]
		(*simd.Vec)(line).Fill(line[margin])
		(*simd.Vec)(line[end:]).Fill(line[end-1])
		(*simd.Vec)(line[len(line)-margin:]).Fill(line[end-1])
	}
}

// row returns cell row y after so many blurs. Later calls may overwrite a blurred row.
func (c *cellMeasures) row(level, y int) simd.Matrix {
	return simd.NewMatrix(c.rowData(level, y), c.stride).Part(0, margin, measures, c.paddedCols())
}

// rowData is like row, but includes the margins.
func (c *cellMeasures) rowData(level, y int) []float32 {
	y = min(max(y, 0), c.CellRows()-1)
	length := measures * c.stride
	if level == 0 {
		return c.sharp[y*length:][:length]
	}
	kept := &c.blurred[level-1][y%keptRows]
	if kept.y == y {
		return kept.data
	}
	reach := 1 << (level - 1)
	above, middle, below := c.rowData(level-1, y-reach), c.rowData(level-1, y), c.rowData(level-1, y+reach)
	c.vertical = scratch.Resize(c.vertical, length)
	simd.Blur(c.vertical, above, middle, below)
	kept.y = y
	kept.data = scratch.Resize(kept.data, length)
	simd.Blur(kept.data[margin:length-margin], c.vertical[margin-reach:], c.vertical[margin:], c.vertical[margin+reach:])
	c.extend(kept.data)
	return kept.data
}

// loadBlock copies the cells of a block to dst, after so many blurs: eight vectors for each measure.
func (c *cellMeasures) loadBlock(dst *blockMeasures, level, block int) {
	corner := c.corner(block)
	for y := range blockCells {
		row := c.rowData(level, corner.Y+y)[margin+corner.X:]
		for i := range measures {
			dst[i*blockCells+y] = simd.Vec(row[i*c.stride:])
		}
	}
}

type blockMeasures [measures * blockCells]simd.Vec

func (b *blockMeasures) measure(i int) []simd.Vec { return b[i*blockCells:][:blockCells] }

// cellShare is the share of a block that a cell covers.
const cellShare = 1.0 / blockArea

// The kernels take factors by address, which would move a local one to the heap.
var cellShares, one, minusOne = simd.Broadcast(cellShare), simd.Broadcast(1), simd.Broadcast(-1)

func fill[T any](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}
