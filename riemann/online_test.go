package riemann

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlineComesNearTheBatchLearner(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		if size, _ := m.Dims(); size > 30 {
			t.Skip("slow, and no different from smaller matrices")
		}
		coding, start, unseen := Coding{Lambda: 0.1, Locality: 0.2}, randomPoints(m, rng, 4, 1.5), randomPoints(m, rng, 200, 0.5)
		score := func(d Dictionary) float64 {
			objective, err := NewOnline(Dictionary{m, slices.Clone(d.Atoms)}, coding, 0).Update(t.Context(), unseen)
			require.NoError(t, err)
			return objective
		}
		streamed, whole := Dictionary{m, slices.Clone(start)}, Dictionary{m, slices.Clone(start)}
		online, learner := NewOnline(streamed, coding, 0), NewLearner(whole, coding, randomPoints(m, rng, 100, 0.5))
		for i := range 30 {
			_, err := online.Update(t.Context(), randomPoints(m, rng, 16, 0.5))
			require.NoError(t, err)
			if i < 5 {
				_, err = learner.Round(t.Context())
				require.NoError(t, err)
			}
		}
		assert.Less(t, score(streamed), score(Dictionary{m, start}))
		assert.Less(t, score(streamed), 1.25*score(whole))
	})
}

func TestOnlineLeavesUnusedAtomsAlone(t *testing.T) {
	d := Dictionary{Euclidean(1), []float64{0, 1, 100}}
	_, err := NewOnline(d, Coding{Locality: 1}, 0).Update(t.Context(), []float64{0.3, 0.4, 0.7})
	require.NoError(t, err)
	assert.NotEqual(t, 1.0, d.Atoms[1])
	assert.Equal(t, 100.0, d.Atoms[2])
}

func TestCurvatureOrdersTheTwoErrors(t *testing.T) {
	rng, code := rand.New(rand.NewPCG(1, 2)), Code{[]int32{0, 1, 2}, []float32{0.5, 0.25, 0.25}}
	errorsOn := func(m Manifold) (tangent, geodesic float64) {
		d, x := Dictionary{m, randomPoints(m, rng, 3, 0.5)}, randomPoints(m, rng, 1, 0.5)
		return d.TangentError(x, code), d.GeodesicError(x, code)
	}
	for range 20 {
		tangent, geodesic := errorsOn(Euclidean(4))
		assert.InDelta(t, tangent, geodesic, 1e-9)
		tangent, geodesic = errorsOn(SPD(3))
		assert.Greater(t, tangent, geodesic)
		tangent, geodesic = errorsOn(Sphere(5))
		assert.Less(t, tangent, geodesic)
	}
}

func TestOnlyPicksOnePointsCode(t *testing.T) {
	coder, err := NewCoder(Dictionary{Euclidean(1), []float64{0, 1, 5}}, Coding{Locality: 0.1, Chart: &Chart{Origin: []float64{0}}})
	require.NoError(t, err)
	var all, last Codes
	coder.Encode(&all, []float32{0.2, 4})
	coder.Encode(&last, []float32{4})
	assert.Equal(t, last, all.Only(1))
}
