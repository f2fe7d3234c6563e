package segment

import (
	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
	"streamcode/internal/simd"
)

// snapBlurs is how often the measures that Snap sees are blurred.
const snapBlurs = 1

// survey finds how cells vary about the mean measures of their block.
func (s *snapper) survey(cells *cellMeasures) {
	const (
		leastVariance = 1e-3 // for pictures that are flat, or grey
		sampledRows   = 6    // of blocks, roughly
	)
	s.deviations = s.deviations[:0]
	cols, rowStep := s.blockCols(), max(s.blockRows()/sampledRows, 1)
	for block := range cells.means {
		if block/cols%rowStep != 0 {
			continue
		}
		corner := s.corner(block)
		row := cells.row(snapBlurs, corner.Y+blockCells/2)
		for x := corner.X; x < corner.X+blockCells; x += 2 {
			for i, mean := range &cells.means[block] {
				s.deviations = append(s.deviations, row.Row(i)[x]-mean)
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

// addLikeness adds to the scores the linear discriminants between the surfaces around a block.
func (s *snapper) addLikeness(cells *cellMeasures, block int) {
	n := len(s.candidates)
	var biases [maxCandidates]float32
	for k, label := range s.candidates {
		mean := s.surface(cells, block, label)
		for i := range measures {
			var weight float32
			for j, v := range &mean {
				weight += s.precision[i][j] * v
			}
			s.weights[k*measures+i] = weight
			biases[k] -= weight * mean[i] / 2
		}
	}
	cells.loadBlock(&s.cells, snapBlurs, block)
	likenesses := s.likenesses[:n*blockCells]
	simd.Multiply(byCell(likenesses), simd.NewMatrix(s.weights[:n*measures], measures), byCell(s.cells[:]))
	scores := simd.Floats(s.scores[:len(likenesses)])
	for i, likeness := range simd.Floats(likenesses) {
		scores[i] += likeness + biases[uint(i)/blockArea]
	}
}

// surface returns the mean measures of the blocks near a block that have a label.
func (s *snapper) surface(cells *cellMeasures, block int, label int16) (mean [measures]float32) {
	var count float32
	for other := range s.Neighbours(block, 2) {
		if s.labels[other] == label {
			count++
			for i, v := range &cells.means[other] {
				mean[i] += v
			}
		}
	}
	for i := range mean {
		mean[i] /= count
	}
	return mean
}
