package segment

import (
	"image"
	"math"
	"sync"

	"streamcode/internal/plane"
)

// SharpSide is the side in pixels of the cells that Sharpen makes.
const SharpSide = CellSide / 2

// A Slope says how fast a class's score rises with each measure of a cell's colour.
type Slope [colours]float32

// ColourInput returns the cell net's input for a measure of the cell's own colour.
func ColourInput(measure int) int { return 1 + measure }

// Sharpen splits each cell of src into four in dst. Where cells disagree, their
// leads are interpolated, and then corrected for how the colour of the small cell
// differs from theirs. Labels below zero have no slope.
func (f *Frame) Sharpen(dst, src Cells, slopes []Slope) {
	l := f.picture.Layout
	l.split(dst, src)

	// Four small cells lie between the centres of four cells. Those at the picture's edge stay as they are.
	cols := l.CellCols()
	for row := range l.CellRows() - 1 {
		top, bottom := src.Labels[row*cols:][:cols], src.Labels[(row+1)*cols:][:cols]
		for col := range cols - 1 {
			label := top[col]
			if label != top[col+1] || label != bottom[col] || label != bottom[col+1] {
				f.sharpenBetween(dst, src, col, row, slopes)
			}
		}
	}
}

func (l Layout) sharpCols() int { return (l.Width + SharpSide - 1) / SharpSide }
func (l Layout) sharpRows() int { return (l.Height + SharpSide - 1) / SharpSide }

// split gives each small cell the label of the cell that holds it, and a sure lead.
func (l Layout) split(dst, src Cells) {
	cols, sharpCols := l.CellCols(), l.sharpCols()
	for y := range l.sharpRows() {
		labels := dst.Labels[y*sharpCols:][:sharpCols]
		if y%2 == 0 {
			double(labels, src.Labels[y/2*cols:][:cols])
		} else {
			copy(labels, dst.Labels[(y-1)*sharpCols:])
		}
	}
	plane.Fill(dst.Leads, sure)
}

// sharpenBetween settles the four small cells between the centres of a cell and of those to its right and below it.
func (f *Frame) sharpenBetween(dst, src Cells, col, row int, slopes []Slope) {
	for corner := range 4 {
		right, down := corner%2, corner/2
		nearX, farX := col+right, col+1-right
		nearY, farY := row+down, row+1-down
		around := [4]weighted{{nearX, nearY, 9. / 16}, {farX, nearY, 3. / 16}, {nearX, farY, 3. / 16}, {farX, farY, 1. / 16}}
		small := image.Pt(2*col+1+right, 2*row+1+down)
		i := small.Y*f.picture.sharpCols() + small.X
		dst.Labels[i], dst.Leads[i] = f.settle(src, &around, small, slopes)
	}
}

// double writes each label of src twice, as far as dst has room.
func double(dst, src []int16) {
	dst[len(dst)-1] = src[len(src)-1]
	for _, label := range src[:len(dst)/2] {
		*(*[2]int16)(dst) = [2]int16{label, label}
		dst = dst[2:]
	}
}

// weighted is a cell with its weight in an interpolation.
type weighted struct {
	x, y   int
	weight float32
}

// settle decides, for a small cell, between the label of the first of some cells and the first that differs from it.
func (f *Frame) settle(src Cells, around *[4]weighted, small image.Point, slopes []Slope) (label int16, lead float32) {
	cells := f.cells()
	cols := cells.CellCols()
	label = src.Labels[around[0].y*cols+around[0].x]
	rival := label
	for _, c := range around {
		i := c.y*cols + c.x
		if rival == label {
			rival = src.Labels[i]
		}
		switch src.Labels[i] {
		case label:
			lead += c.weight * src.Leads[i]
		case rival:
			lead -= c.weight * src.Leads[i]
		}
	}
	if label >= 0 && rival >= 0 {
		for k, detail := range f.picture.smallColour(small.X, small.Y) {
			for _, c := range around {
				detail -= c.weight * cells.sharp[(c.y*measures+k)*cells.stride+margin+c.x]
			}
			lead += detail * (slopes[label][k] - slopes[rival][k])
		}
	}
	if lead < 0 {
		return rival, -lead
	}
	return label, lead
}

// smallColour measures the colour of a small cell, as measureColour does that of a cell.
func (p *Picture) smallColour(x, y int) [colours]float32 {
	top, bottom := p.row(SharpSide*y), p.row(SharpSide*y+1)
	left, right := SharpSide*x*p.Channels, min(SharpSide*x+1, p.Width-1)*p.Channels
	logs := smallLogs()
	sum := func(channel int) int {
		return int(top[left+channel]) + int(top[right+channel]) + int(bottom[left+channel]) + int(bottom[right+channel])
	}
	switch {
	case p.Channels == 1:
		return [colours]float32{logs[sum(0)]}
	case !p.Colour:
		return [colours]float32{logs[(114*sum(0)+587*sum(1)+299*sum(2)+500)/1000]}
	}
	green := logs[sum(1)]
	return [colours]float32{green, logs[sum(0)] - green, logs[sum(2)] - green}
}

// smallLogs holds the measure of each sum of four pixels.
var smallLogs = sync.OnceValue(func() *[4*255 + 1]float32 {
	var logs [4*255 + 1]float32
	for sum := range logs {
		logs[sum] = float32(math.Log2(float64(4*sum + dark)))
	}
	return &logs
})
