package segment

import (
	"math"
	"slices"
	"sync"

	"streamcode/internal/simd"
)

// sure is the lead of a cell that no other label is near.
const sure = 4

// Snap labels each cell as its block or one of that block's neighbours, so that
// borders follow the picture. It needs no training: each label is scored by how
// near its blocks are, and by how like the cell is to the nearby blocks that have it.
// Blocks with the label none keep it, and have no say.
func (f *Frame) Snap(dst Cells, labels []int16, none int16) { f.drawBlocks(dst, labels, none, true) }

// Round is like Snap, but is quicker as it goes by nearness alone.
func (f *Frame) Round(dst Cells, labels []int16, none int16) { f.drawBlocks(dst, labels, none, false) }

func (f *Frame) drawBlocks(dst Cells, labels []int16, none int16, byLikeness bool) {
	s := &f.snapper
	s.Layout, s.labels, s.none = f.picture.Layout, labels, none
	surveyed := false
	for block, label := range labels {
		s.findCandidates(block)
		if len(s.candidates) == 1 {
			s.Paint(dst, block, label)
			continue
		}
		s.scoreNearness(block)
		if byLikeness {
			if !surveyed {
				s.survey(f.cells())
				surveyed = true
			}
			s.addLikeness(f.cells(), block)
		}
		s.choose(dst, block)
	}
}

// Paint gives all the cells of a block one label.
func (l Layout) Paint(dst Cells, block int, label int16) {
	corner, cols := l.corner(block), l.CellCols()
	labels := [blockCells]int16{label, label, label, label, label, label, label, label}
	for y := corner.Y; y < corner.Y+blockCells; y++ {
		*(*[blockCells]int16)(dst.Labels[y*cols+corner.X:]) = labels
		(*simd.Vec)(dst.Leads[y*cols+corner.X:]).Fill(sure)
	}
}

// maxCandidates counts a block and its neighbours.
const maxCandidates = 9

// A snapper is the working memory of Snap.
type snapper struct {
	Layout
	labels []int16
	none   int16

	precision  [measures][measures]float32 // of the cells' deviations from their block's mean
	deviations []float32

	// Of the block in hand.
	candidates         []int16
	cells              blockMeasures
	scores, likenesses [maxCandidates * blockCells]simd.Vec
	weights            [maxCandidates * measures]float32
	leaders            [blockArea]int32
	leads              [blockArea]float32
}

// findCandidates lists the labels of a block and its neighbours, its own first.
func (s *snapper) findCandidates(block int) {
	own := s.labels[block]
	s.candidates = append(s.candidates[:0], own)
	if own == s.none {
		return
	}
	for other := range s.Neighbours(block, 1) {
		if label := s.labels[other]; label != own && label != s.none && !slices.Contains(s.candidates, label) {
			s.candidates = append(s.candidates, label)
		}
	}
}

// scoreNearness sets each candidate's scores to the logarithm of how near its blocks are.
func (s *snapper) scoreNearness(block int) {
	bells := nearnesses()
	scores := s.scores[:len(s.candidates)*blockCells]
	clear(scores)
	for other, offset := range s.Neighbours(block, 1) {
		if k := slices.Index(s.candidates, s.labels[other]); k >= 0 {
			simd.AddScaled(scores[k*blockCells:][:blockCells], &one, bells[offset.Y+1][offset.X+1][:])
		}
	}
	simd.Log2(scores, 0)
}

// byCell views vectors as a matrix with a column for each cell of a block.
func byCell(v []simd.Vec) simd.Matrix { return simd.NewMatrix(simd.Floats(v), blockArea) }

// choose gives each cell of a block the candidate with the best score.
func (s *snapper) choose(dst Cells, block int) {
	simd.Leaders(s.leaders[:], s.leads[:], byCell(s.scores[:len(s.candidates)*blockCells]))
	corner, cols := s.corner(block), s.CellCols()
	for y := range blockCells {
		first := (corner.Y+y)*cols + corner.X
		*(*simd.Vec)(dst.Leads[first:]) = simd.Vec(s.leads[y*blockCells:])
		labels := dst.Labels[first:][:blockCells]
		for x := range labels {
			labels[x] = s.candidates[s.leaders[y*blockCells+x]]
		}
	}
}

// nearnesses holds, for a block and each of its neighbours, a bell around its
// centre, as seen from the cells of the middle block.
var nearnesses = sync.OnceValue(func() *[3][3][blockCells]simd.Vec {
	const width = 5 // in cells
	// bell returns its height along one axis, for the block before, this block or the one after.
	bell := func(block, cell int) float32 {
		distance := float64((block-1)*blockCells-cell) + (blockCells-1)/2.0
		return float32(math.Exp(-distance * distance / (2 * width * width)))
	}
	var bells [3][3][blockCells]simd.Vec
	for block := range 9 {
		for cell := range blockArea {
			row, col := block/3, block%3
			y, x := cell/blockCells, cell%blockCells
			bells[row][col][y][x] = bell(row, y) * bell(col, x)
		}
	}
	return &bells
})
