package segment

import (
	"math"

	"streamcode/internal/simd"
)

// Statistics is the number of features that a block gets from its cells: the
// mean and the variance of each measure, and its covariance with each colour.
const Statistics = 2*measures + colours*(colours-1)/2 + colours*len(gaps)

// Statistics sets the first columns of dst, which has a row for each block.
// Variances and covariances are given as signed square roots.
func (f *Frame) Statistics(dst simd.Matrix) {
	var products blockProducts
	f.measures.measure(f.picture, func(block int, cells *blockMeasures) {
		products.multiply(cells)
		products.setStatistics(dst.Row(block)[:Statistics], &f.measures.means[block])
	})
	f.measured = true
}

// blockProducts holds, for each column of a block's cells, the sums of each measure
// times each colour. The last row has the squares of the measures of texture.
type blockProducts [colours + 1][measures]simd.Vec

func (p *blockProducts) multiply(cells *blockMeasures) {
	for j := range colours {
		simd.Dots(p[j][j:], cells[j*blockCells:], blockCells, cells.measure(j))
	}
	for i := colours; i < measures; i++ {
		simd.Dots(p[colours][i:i+1], cells.measure(i), blockCells, cells.measure(i))
	}
}

func (p *blockProducts) setStatistics(dst []float32, means *[measures]float32) {
	next := copy(dst, means[:])
	for i, mean := range means {
		for j := range min(i, colours) {
			dst[next] = signedRoot(p[j][i].Sum()*cellShare - mean*means[j])
			next++
		}
		dst[next] = signedRoot(p[min(i, colours)][i].Sum()*cellShare - mean*mean)
		next++
	}
}

func signedRoot(x float32) float32 {
	const sign = 1 << 31
	bits := math.Float32bits(x)
	root := float32(math.Sqrt(float64(math.Float32frombits(bits &^ sign))))
	return math.Float32frombits(math.Float32bits(root) | bits&sign)
}
