package segment

import (
	"image"

	"streamcode/internal/perceptron"
	"streamcode/internal/simd"
)

// contextBlurs lists the reach in blocks of the blurs that lead from each of the
// context net's views of the features to the next. The first view is not blurred.
var contextBlurs = [...][]int{nil, {1}, {2, 4}}

const (
	// placeBumps is the number of bumps, spaced evenly along a side of the frame, that tell a block's place.
	placeBumps = 7
	// PlaceInputs is the number of the context net's inputs, its last ones, that tell a block's place.
	PlaceInputs = 2 * placeBumps
)

// ContextInputs returns the number of the context net's inputs, place included,
// for blocks with so many features.
func ContextInputs(features int) int { return 1 + len(contextBlurs)*features + PlaceInputs }

// Blocks describes the blocks of a picture, which may be a part of a larger frame.
type Blocks struct {
	Layout
	Features simd.Matrix // a row for each block

	Frame  image.Point     // the size of the whole frame
	Window image.Rectangle // the part of it that the picture shows
}

// A Context is the working memory for judging blocks with their neighbours.
// What its methods return lasts until the next call.
type Context struct {
	blurred, spare, units, scores []float32
}

// Inputs returns the context net's inputs, a row for each block.
func (c *Context) Inputs(b Blocks) simd.Matrix { return c.inputs(b, 0) }

// inputs leaves room in each row for so many hidden units.
func (c *Context) inputs(b Blocks, hidden int) simd.Matrix {
	count, features := b.Features.Rows, b.Features.Cols
	blurred, spare := resize(&c.blurred, count, padded(features)), resize(&c.spare, count, padded(features))
	inputs := resize(&c.units, count, ContextInputs(features)+hidden)
	for i := range count {
		copy(blurred.Row(i), b.Features.Row(i))
		clear(blurred.Row(i)[features:])
	}
	next := 1
	for _, reaches := range contextBlurs {
		for _, reach := range reaches {
			b.blur(blurred, spare, reach)
		}
		for i := range count {
			copy(inputs.Row(i)[next:], blurred.Row(i)[:features])
		}
		next += features
	}
	for i := range count {
		centre := b.corner(i).Mul(CellSide).Add(image.Pt(BlockSide/2, BlockSide/2))
		x := b.Window.Min.X + centre.X*b.Window.Dx()/b.Width
		y := b.Window.Min.Y + centre.Y*b.Window.Dy()/b.Height
		row := inputs.Row(i)
		row[0] = 1
		setBumps(row[next:][:placeBumps], float32(y)/float32(b.Frame.Y))
		setBumps(row[next+placeBumps:][:placeBumps], float32(x)/float32(b.Frame.X))
	}
	return inputs
}

// blur mixes each row of m, which stands for a block, with those that are reach blocks away.
func (l Layout) blur(m, spare simd.Matrix, reach int) {
	cols, rows := l.blockCols(), l.blockRows()
	line := func(of simd.Matrix, y int) []float32 {
		return of.Data[min(max(y, 0), rows-1)*cols*m.Cols:][:cols*m.Cols]
	}
	for y := range rows {
		simd.Blur(line(spare, y), line(m, y-reach), line(m, y), line(m, y+reach))
	}
	for first := 0; first < m.Rows; first += cols {
		for x := range cols {
			simd.Blur(m.Row(first+x), spare.Row(first+max(x-reach, 0)), spare.Row(first+x), spare.Row(first+min(x+reach, cols-1)))
		}
	}
}

// setBumps sets dst to triangular bumps of a place between 0 and 1.
func setBumps(dst []float32, place float32) {
	clear(dst)
	place *= float32(len(dst) - 1)
	i := min(int(place), len(dst)-2)
	dst[i], dst[i+1] = float32(i+1)-place, place-float32(i)
}

// Chances returns the chance of each class, a row for each block. The net may lack the inputs for place.
func (c *Context) Chances(net *perceptron.Net, b Blocks) simd.Matrix {
	units := c.inputs(b, net.Hidden)
	scores := resize(&c.scores, units.Rows, net.PaddedClasses())
	net.ScoreRows(scores, units.Part(0, 0, units.Rows, net.Units()))
	chances := scores.Part(0, 0, scores.Rows, net.Classes)
	for i := range chances.Rows {
		perceptron.Softmax(chances.Row(i))
	}
	return chances
}
