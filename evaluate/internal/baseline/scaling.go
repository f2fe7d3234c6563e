package baseline

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/stat"

	"streamcode/internal/linalg"
	"streamcode/riemann"
)

// A scaling learns an affine map that centres points and gives them a variance of about 1 in all.
type scaling func(learn Points) (scale func(points []float32) []float32, err error)

// scalings returns those that are worth trying on points of a given size.
func scalings(size int) []scaling {
	const maxWhitened = 256 // beyond it, covariances are slow and seldom well known
	if size > maxWhitened {
		return []scaling{standardising(0), standardising(1)}
	}
	return []scaling{standardising(0), standardising(1), whitening(false), whitening(true)}
}

// standardising divides each number by its own deviation if own is 1, and by the common one if it is 0.
func standardising(own float64) scaling {
	return func(p Points) (func([]float32) []float32, error) {
		size := p.size()
		means, variances := linalg.ColumnMoments(p.Values, size)
		scales := make([]float64, size)
		common := stat.Mean(variances, nil)
		for j, variance := range variances {
			if variance > 0 {
				scales[j] = 1 / math.Sqrt(float64(size)*(own*variance+(1-own)*common))
			}
		}
		return func(points []float32) []float32 {
			scaled := make([]float32, len(points))
			for i, v := range points {
				scaled[i] = float32((float64(v) - means[i%size]) * scales[i%size])
			}
			return scaled
		}, nil
	}
}

// whitening standardises, and then removes the correlations: of all points, or those within the classes.
func whitening(withinClasses bool) scaling {
	return func(p Points) (func([]float32) []float32, error) {
		standardise, err := standardising(1)(p)
		if err != nil {
			return nil, err
		}
		size, rows := p.size(), standardise(p.Values)
		if withinClasses {
			riemann.Centre(rows, size, p.Labels)
		}
		matrix, _, err := riemann.Whitening(rows, size, 1e-4)
		unit := float32(1 / math.Sqrt(float64(size)))
		return func(points []float32) []float32 {
			whitened := make([]float32, 0, len(points))
			for x := range slices.Chunk(standardise(points), size) {
				for row := range slices.Chunk(matrix, size) {
					whitened = append(whitened, unit*blas.Sdot(size, row, 1, x, 1))
				}
			}
			return whitened
		}, err
	}
}

var blas = blas32.Implementation()
