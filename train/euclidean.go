package train

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"streamcode/internal/linalg"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// maxEuclideanPoints are enough to learn the chart and the atoms of a Euclidean rule.
const maxEuclideanPoints = 30000

// whiteningChart gives coordinates a mean square of 1, so that λ means the same
// for any data. If whiten is set, it also decorrelates them.
func whiteningChart(whiten bool) chartStage {
	floor := 0.1
	if !whiten {
		floor = 1e6 // which swamps the covariance, and leaves a multiple of the identity
	}
	return func(t *tangents, crops sample.Crops) (*riemann.Chart, error) {
		rows := t.choose(crops, maxEuclideanPoints).rows
		projection, _, err := riemann.Whitening(rows, t.dim, floor)
		if err != nil {
			return nil, err
		}
		coordinates := linalg.Vector(linalg.Products(rows, projection, t.dim))
		if size := blas32.Nrm2(coordinates) / float32(math.Sqrt(float64(coordinates.N))); size > 0 {
			blas32.Scal(1/size, linalg.Vector(projection))
		}
		return &riemann.Chart{Origin: t.origin, Projection: projection}, nil
	}
}

// sharedAtoms learns, in a chart that can be inverted, so many atoms for all classes together.
func sharedAtoms(coding riemann.Coding, count int, seed uint64) dictionaryStage {
	return func(ctx context.Context, t *tangents, crops sample.Crops, chart *riemann.Chart) (dictionary, error) {
		coordinates := linalg.Products(t.choose(crops, maxEuclideanPoints).rows, chart.Projection, t.dim)
		atoms, err := coding.LearnFlat(ctx, coordinates, t.dim, count, rand.New(rand.NewPCG(seed, 0)))
		if err != nil {
			return dictionary{}, err
		}
		var inverse mat.Dense
		if err := inverse.Inverse(mat.NewDense(t.dim, t.dim, riemann.Convert[float64](chart.Projection))); err != nil {
			return dictionary{}, err
		}
		return dictionary{atoms: t.exp(linalg.Products(atoms, riemann.Convert[float32](inverse.RawMatrix().Data), t.dim))}, nil
	}
}
