package riemann

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestExpInvertsLog(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		x, points := randomPoints(m, rng, 1, 1), randomPoints(m, rng, 20, 1)
		require.NoError(t, m.Check(x))
		assert.InDeltaSlice(t, points, walk(m, x, logs(m, x, points)), 1e-11)
	})
}

func TestDistanceIsAMetric(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		for range 20 {
			x, y, z := randomPoints(m, rng, 1, 1), randomPoints(m, rng, 1, 1), randomPoints(m, rng, 1, 1)
			d := distance(m, x, y)
			assert.InDelta(t, 0, distance(m, x, x), 1e-13)
			assert.InDelta(t, d, distance(m, y, x), 1e-12)
			assert.LessOrEqual(t, d, distance(m, x, z)+distance(m, z, y)+1e-12)
			for _, share := range []float64{1e-9, 0.3} {
				assert.InDelta(t, (1-share)*d, distance(m, walk(m, x, scaled(share, logs(m, x, y))), y), 1e-11)
			}
		}
	})
}

func TestMeanBalancesItsPoints(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		size, dim := m.Dims()
		d := Dictionary{m, randomPoints(m, rng, 4, 0.7)}
		code := Code{[]int32{0, 1, 2, 3}, []float32{0.5, 0.375, 0.25, -0.125}}
		y := make([]float64, size)
		require.NoError(t, d.Decode(y, code))
		_, _, residual := Coding{}.evaluate(d, y, code)
		assert.InDeltaSlice(t, make([]float64, dim), residual, 1e-9)
	})
}

func TestRoughMeanIsNearTheMean(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		size, _ := m.Dims()
		points, mean, distance := randomPoints(m, rng, 30, 0.7), make([]float64, size), make([]float64, 1)
		require.NoError(t, Mean(m, mean, points, nil))
		Distances(m, distance, mean, RoughMean(m, Convert[float32](points)))
		assert.Less(t, distance[0], 0.002)
	})
}

func TestMeanOfFarFlungMatrices(t *testing.T) {
	m := SPD(5)
	assert.NoError(t, Mean(m, make([]float64, 25), randomPoints(m, rand.New(rand.NewPCG(1, 2)), 30, 10), nil))
}

func TestEuclideanDecodingIsTheAffineCombination(t *testing.T) {
	y := make([]float64, 2)
	d := Dictionary{Euclidean(2), []float64{1, 0, 9, 9, 0, 2}}
	require.NoError(t, d.Decode(y, Code{[]int32{0, 2}, []float32{1.5, -0.5}}))
	assert.InDeltaSlice(t, []float64{1.5, -1}, y, 1e-14)
}

func TestInvarianceUnderIsometries(t *testing.T) {
	const n = 4
	rng := rand.New(rand.NewPCG(3, 4))
	general := mat.NewDense(n, n, normals(rng, n*n, 1))
	var qr mat.QR
	var rotation mat.Dense
	qr.Factorize(general)
	qr.QTo(&rotation)
	rotate := func(x []float64) { mat.NewDense(n, 1, x).Mul(&rotation, mat.NewVecDense(n, slices.Clone(x))) }
	for m, move := range map[Manifold]func(x []float64){
		SPD(n): func(x []float64) {
			mat.NewDense(n, n, x).Product(general, mat.NewDense(n, n, slices.Clone(x)), general.T())
		},
		Sphere(n):    rotate,
		Euclidean(n): func(x []float64) { rotate(x); floats.AddConst(3, x) },
	} {
		size, _ := m.Dims()
		points, mean, movedMean := randomPoints(m, rng, 5, 0.8), make([]float64, size), make([]float64, size)
		moved := slices.Clone(points)
		for x := range slices.Chunk(moved, size) {
			move(x)
		}
		assert.InDelta(t, distance(m, points[:size], row(points, 1, size)), distance(m, moved[:size], row(moved, 1, size)), 1e-10)
		require.NoError(t, Mean(m, mean, points, nil))
		require.NoError(t, Mean(m, movedMean, moved, nil))
		move(mean)
		assert.InDeltaSlice(t, mean, movedMean, 1e-9)
	}
}

// The file holds what pyRiemann 0.12 gives for random matrices: distance_riemann
// from the first to each, log_map_riemann of the second at the first,
// geodesic_riemann a third of the way there, and the weighted mean_riemann.
func TestSPDAgreesWithPyRiemann(t *testing.T) {
	data, err := os.ReadFile("testdata/pyriemann.json")
	require.NoError(t, err)
	var cases []struct {
		N                                            int
		Points, Weights, Distances, Log, Third, Mean []float64
	}
	require.NoError(t, json.Unmarshal(data, &cases))
	require.Len(t, cases, 3)
	for _, c := range cases {
		m, size := SPD(c.N), c.N*c.N
		x, distances, mean := c.Points[:size], make([]float64, len(c.Distances)), make([]float64, size)
		Distances(m, distances, x, c.Points)
		assert.InDeltaSlice(t, c.Distances, distances, 1e-9)

		v, g := logs(m, x, row(c.Points, 1, size)), m.factor(m.matrix(), x)
		var ambient mat.Dense
		ambient.Product(g, unpack(m.matrix(), v), g.T())
		assert.InDeltaSlice(t, c.Log, ambient.RawMatrix().Data, 1e-9)
		assert.InDeltaSlice(t, c.Third, walk(m, x, scaled(1.0/3, v)), 1e-9)

		require.NoError(t, Mean(m, mean, c.Points, c.Weights))
		assert.InDeltaSlice(t, c.Mean, mean, 1e-9)
	}
}

func TestSphereAtTinyAnglesAndTheAntipode(t *testing.T) {
	m, x := Sphere(3), []float64{1, 0, 0}
	assert.InEpsilon(t, 1e-10, distance(m, x, []float64{1, 1e-10, 0}), 1e-9)
	assert.InDelta(t, math.Pi, distance(m, x, []float64{-1, 0, 0}), 1e-15)
	assert.InDeltaSlice(t, []float64{-1, 0, 0}, walk(m, x, logs(m, x, []float64{-1, 0, 0})), 1e-15)
}

func TestCheckSaysWhatIsWrong(t *testing.T) {
	assert.ErrorContains(t, SPD(2).Check([]float64{1, 2, 2, 1}), "not positive definite")
	assert.ErrorContains(t, SPD(2).Check([]float64{1, 0.5, 0, 1}), "not symmetric")
	assert.ErrorContains(t, Sphere(2).Check([]float64{1, 1}), "length")
	assert.ErrorContains(t, Product{{Sphere(1), 1}, {Euclidean(1), 1}}.Check([]float64{1, math.NaN()}), "factor 1: it holds NaN")
	assert.True(t, floats.HasNaN(logs(SPD(2), []float64{1, 0, 0, 1}, []float64{1, 2, 2, 1})))
}
