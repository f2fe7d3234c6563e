package riemann

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func TestFlatRules(t *testing.T) {
	d := Dictionary{Euclidean(2), []float64{1, 0, 0, 1, -0.5, 0}}
	points := []float32{4, 0, 0, -2} // their distances are 3, √17, 4.5 and √5, 3, √4.25
	for _, test := range []struct {
		rule Rule
		pool int
		want [][]float32
	}{
		{OneHot, 0, [][]float32{{1, 0, 0}, {0, 0, 1}}},
		{Triangle, 0, [][]float32{{0.8744, 0, 0}, {0.1965, 0, 0.371}}},
		{Triangle, 2, [][]float32{{0.5354, 0, 0.1855}}},
		{Lasso, 0, [][]float32{{3.5, 0, 0}, {0, -1.5, 0}}},
		{Lasso, 2, [][]float32{{1.75, 0.75, 0}}},
	} {
		coder, err := NewCoder(d, Coding{Rule: test.rule, Pool: test.pool, Lambda: 0.5, Chart: &Chart{Origin: []float64{0, 0}}})
		require.NoError(t, err)
		var codes Codes
		coder.Encode(&codes, points)
		require.Equal(t, len(test.want), codes.Len())
		for i, want := range test.want {
			got, code := make([]float32, d.Len()), codes.At(i)
			for k, j := range code.Atoms {
				got[j] = code.Weights[k]
			}
			assert.InDeltaSlice(t, want, got, 1e-3, "%s, pooled by %d", test.rule, test.pool)
		}
		assert.InDeltaSlice(t, []float32{3, 2.0616}, codes.Gaps, 1e-3)
	}
}

func TestFlatRulesAreChecked(t *testing.T) {
	d := Dictionary{Euclidean(1), []float64{1}}
	assert.ErrorContains(t, Coding{Rule: Lasso}.Check(d), "needs a chart")
	assert.ErrorContains(t, Coding{Rule: "omp"}.Check(d), `no coder "omp"`)
}

func TestRulerMeasuresGeodesics(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		d, x := Dictionary{m, rounded(randomPoints(m, rng, 150, 1))}, rounded(randomPoints(m, rng, 1, 1))
		want := make([]float64, d.Len())
		Distances(m, want, x, d.Atoms)
		for j, squared := range NewRuler(d).Squared(nil, Convert[float32](x)) {
			assert.InDelta(t, want[j]*want[j], squared, 0.02)
		}
	})
}

func TestWhiteningDecorrelates(t *testing.T) {
	const n, dim = 200, 3
	vectors := normals(rand.New(rand.NewPCG(1, 2)), n*dim, 1)
	for x := range slices.Chunk(vectors, dim) {
		x[1], x[2] = 5*x[0]+x[1], 3+x[1]+x[2]/2
	}
	forward, inverse, err := Whitening(Convert[float32](vectors), dim, 1e-9)
	require.NoError(t, err)
	matrix, identity := mat.NewDense(dim, dim, Convert[float64](forward)), mat.NewDiagDense(dim, []float64{1, 1, 1})
	var whitened, product mat.Dense
	var covariance mat.SymDense
	whitened.Mul(mat.NewDense(n, dim, vectors), matrix)
	stat.CovarianceMatrix(&covariance, &whitened, nil)
	assert.True(t, mat.EqualApprox(identity, &covariance, 1e-4))
	product.Mul(matrix, mat.NewDense(dim, dim, Convert[float64](inverse)))
	assert.True(t, mat.EqualApprox(identity, &product, 1e-4))
}
