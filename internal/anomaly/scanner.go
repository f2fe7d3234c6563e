package anomaly

import (
	"image"

	"streamcode/internal/plane"
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// Cell is the side of a cell in pixels.
const Cell = simd.CellSide

// A Picture is what a Scanner looks at. It is at least 32 pixels each way.
type Picture struct {
	Width, Height int
	Pix           []uint8 // grey, or blue, green and red; row by row without padding
	Alpha         []uint8 // zero where a pixel does not count; nil if all do

	// Novelty returns that of a block, as the dictionary sees it. Blocks are numbered row by row.
	Novelty func(block int) float32
}

const (
	// The pyramid of brightness starts at half the picture's size.
	numLevels = 3
	cellLevel = 1

	// darkLevel is added to a pixel before its logarithm is taken, which would
	// otherwise magnify the noise of the shadows without bound.
	darkLevel = 16
)

// A Scanner holds the working memory for one picture at a time. The zero value is ready for use.
type Scanner struct {
	work     plane.Workspace
	grey     []uint8
	levels   [numLevels]plane.Plane // the logarithm of brightness
	channels [3]plane.Plane         // that of blue, green and red, in cells
	hidden   plane.Plane            // of each cell: 0 if it counts, or else lowest
	shown    int                    // cells that count
	probes   []image.Point          // some of them, evenly spread
	probed   []float32

	band, blurred, cells plane.Plane // steps on the way to a signal
	rows                 plane.Plane
	summary              Summary
	tracer               tracer
}

// lowest lies below all values, and leaves room for arithmetic.
const lowest = -1e30

// load builds the pyramid of p, and its colours if they are wanted.
func (s *Scanner) load(p *Picture, colour bool) {
	grey := p.Pix
	if len(grey) > p.Width*p.Height {
		s.grey = scratch.Resize(s.grey, p.Width*p.Height)
		simd.GreyFromBGR(s.grey, p.Pix)
		grey = s.grey
	}
	s.work.HalveBytes(&s.levels[0], grey, p.Width, p.Height)
	s.levels[0].Log(darkLevel)
	for level := 1; level < numLevels; level++ {
		s.work.Halve(&s.levels[level], &s.levels[level-1])
	}
	if colour {
		s.loadColours(p)
	}
	s.hideCells(p)
	s.chooseProbes()
}

// size returns the number of cells across and down.
func (s *Scanner) size() (cols, rows int) {
	return s.levels[cellLevel].Width, s.levels[cellLevel].Height
}

func (s *Scanner) enlarge(dst, src *plane.Plane) {
	cols, rows := s.size()
	s.work.Enlarge(dst, src, cols, rows)
}

func (s *Scanner) loadColours(p *Picture) {
	cols, rows := s.size()
	for c := range s.channels {
		s.channels[c].Reset(cols, rows)
		clear(s.channels[c].Pix)
	}
	if len(p.Pix) == p.Width*p.Height {
		return
	}
	for y := range rows {
		run := func(c int) []simd.Vec { return simd.Vecs(s.channels[c].Run(y)) }
		simd.CellColours(run(0), run(1), run(2), p.Pix[y*Cell*3*p.Width:], p.Width)
	}
	for c := range s.channels {
		s.channels[c].Log(darkLevel * Cell * Cell)
	}
}

// hideCells leaves out the cells whose middle pixel does not count.
func (s *Scanner) hideCells(p *Picture) {
	cols, rows := s.size()
	s.hidden.Reset(cols, rows)
	clear(s.hidden.Pix)
	s.shown = cols * rows
	if p.Alpha == nil {
		return
	}
	for y := range rows {
		alpha := p.Alpha[min(y*Cell+Cell/2, p.Height-1)*p.Width:][:p.Width]
		for x := range cols {
			if alpha[min(x*Cell+Cell/2, p.Width-1)] == 0 {
				s.hidden.Row(y)[x] = lowest
				s.shown--
			}
		}
	}
}
