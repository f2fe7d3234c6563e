package segment

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

const (
	// snapBlurs is how often the measures that Snap sees are blurred.
	snapBlurs = 1
	// sure is the lead of a cell that no other label is near.
	sure = 4
)

// Snap labels each cell as its block or one of that block's neighbours, so that
// borders follow the picture. It needs no training: each label is scored by how
// near its blocks are, and by how like the cell is to the nearby blocks that have it.
// Blocks with the label none keep it, and have no say.
func (f *Frame) Snap(dst Cells, labels []int16, none int16) {
	s, l := &f.snapper, f.picture.Layout
	s.Layout, s.labels, s.none = l, labels, none
	s.onBorder = scratch.Resize(s.onBorder, len(labels))
	for block := range labels {
		s.onBorder[block] = len(s.candidatesFor(block)) > 1
	}
	if slices.Contains(s.onBorder, true) {
		s.survey(f.cells())
	}
	for block, label := range labels {
		if s.onBorder[block] {
			s.snap(dst, f.cells(), block)
		} else {
			l.Paint(dst, block, label)
		}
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

// A snapper is the working memory of Snap.
type snapper struct {
	Layout
	labels     []int16
	none       int16
	onBorder   []bool // for each block: a neighbour has another label
	candidates []int16

	means      simd.Matrix // of each block's measures
	precision  [measures][measures]float32
	memory     []float32
	deviations []float32
}

// candidatesFor returns the labels of a block and its neighbours, its own first.
func (s *snapper) candidatesFor(block int) []int16 {
	s.candidates = append(s.candidates[:0], s.labels[block])
	if s.labels[block] == s.none {
		return s.candidates
	}
	for other := range s.Neighbours(block, 1) {
		if label := s.labels[other]; label != s.none && !slices.Contains(s.candidates, label) {
			s.candidates = append(s.candidates, label)
		}
	}
	return s.candidates
}

// survey finds the mean measures of each block, and how cells vary about those.
func (s *snapper) survey(cells *cellMeasures) {
	const leastVariance = 1e-3 // for pictures that are flat, or grey
	var block blockMeasures
	s.means, s.deviations = resize(&s.memory, len(s.labels), measures), s.deviations[:0]
	for i := range s.labels {
		cells.loadBlock(&block, snapBlurs, i)
		means := s.means.Row(i)
		block.means(means)
		for _, cell := range []int{1, 6} { // along the diagonal
			for k, mean := range means {
				s.deviations = append(s.deviations, block[k*blockCells+cell][cell]-mean)
			}
		}
	}
	covariance := linalg.Scatter(s.deviations, measures)
	for i := range measures {
		covariance.SetSym(i, i, covariance.At(i, i)+leastVariance)
	}
	var inverse mat.Dense
	_ = inverse.Inverse(covariance) // it is definite
	for i := range measures {
		for j := range measures {
			s.precision[i][j] = float32(inverse.At(i, j))
		}
	}
}

// snap labels the cells of a block, by linear discriminants between the surfaces around it.
func (s *snapper) snap(dst Cells, cells *cellMeasures, block int) {
	const most, area = 9, blockCells * blockCells
	var (
		own      blockMeasures
		weights  [most * measures]float32
		scores   [most * blockCells]simd.Vec
		nearness [most * blockCells]simd.Vec
		leaders  [area]int32
		leads    [area]float32
	)
	candidates := s.candidatesFor(block)
	n := len(candidates)
	one := simd.Broadcast(1)
	for other, offset := range s.Neighbours(block, 1) {
		if k := slices.Index(candidates, s.labels[other]); k >= 0 {
			simd.AddScaled(nearness[k*blockCells:][:blockCells], &one, nearnesses()[offset.Y+1][offset.X+1][:])
		}
	}
	simd.Log2(nearness[:n*blockCells], 0)

	cells.loadBlock(&own, snapBlurs, block)
	var biases [most]float32
	for k, label := range candidates {
		mean := s.surface(block, label)
		for i := range measures {
			var weight float32
			for j, v := range mean {
				weight += s.precision[i][j] * v
			}
			weights[k*measures+i] = weight
			biases[k] -= weight * mean[i] / 2
		}
	}
	all := simd.NewMatrix(simd.Floats(scores[:n*blockCells]), area)
	simd.Multiply(all, simd.NewMatrix(weights[:n*measures], measures), simd.NewMatrix(simd.Floats(own[:]), area))
	for k, bias := range biases[:n] {
		row := all.Row(k)
		for i, near := range simd.Floats(nearness[k*blockCells:][:blockCells]) {
			row[i] += bias + near
		}
	}
	simd.Leaders(leaders[:], leads[:], all)

	corner, cols := s.corner(block), s.CellCols()
	for i, k := range leaders {
		cell := (corner.Y+i/blockCells)*cols + corner.X + i%blockCells
		dst.Labels[cell], dst.Leads[cell] = candidates[k], leads[i]
	}
}

// surface returns the mean measures of the blocks near a block that have a label.
func (s *snapper) surface(block int, label int16) (mean [measures]float32) {
	var total float32
	for other := range s.Neighbours(block, 2) {
		if s.labels[other] != label {
			continue
		}
		total++
		for i, v := range s.means.Row(other) {
			mean[i] += v
		}
	}
	for i := range mean {
		mean[i] /= total
	}
	return mean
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
		for cell := range blockCells * blockCells {
			row, col, y, x := block/3, block%3, cell/blockCells, cell%blockCells
			bells[row][col][y][x] = bell(row, y) * bell(col, x)
		}
	}
	return &bells
})
