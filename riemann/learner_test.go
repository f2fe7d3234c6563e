package riemann

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func TestAtomGradientMatchesFiniteDifferences(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		_, dim := m.Dims()
		d, c := Dictionary{m, randomPoints(m, rng, 6, 1)}, Coding{Lambda: 0.1, Locality: 0.05}
		l := NewLearner(d, c, append(randomPoints(m, rng, 10, 1), d.Atom(0)...))
		require.NoError(t, l.recode(t.Context()))
		gradient, err := l.gradient(t.Context())
		require.NoError(t, err)
		for j := range d.Len() {
			direction := logs(m, d.Atom(j), randomPoints(m, rng, 1, 1))
			objectiveAt := func(step float64) (sum float64) {
				moved := Dictionary{m, slices.Clone(d.Atoms)}
				m.Exp(moved.Atom(j), d.Atom(j), scaled(step, direction))
				for i, code := range l.codes {
					sum += c.Objective(moved, l.point(i), code)
				}
				return sum
			}
			const h = 1e-5
			assert.InDelta(t, (objectiveAt(h)-objectiveAt(-h))/(2*h), floats.Dot(row(gradient, j, dim), direction), 1e-6)
		}
	})
}

func TestLearningNeverRaisesTheObjective(t *testing.T) {
	onEveryManifold(t, func(t *testing.T, m Manifold, rng *rand.Rand) {
		l := NewLearner(Dictionary{m, randomPoints(m, rng, 6, 0.3)}, Coding{Lambda: 0.1, Locality: 0.02}, randomPoints(m, rng, 30, 1))
		history := []float64{math.Inf(1)}
		for round := range 6 {
			objective, err := l.Round(t.Context())
			require.NoError(t, err)
			assert.LessOrEqual(t, objective, history[round])
			history = append(history, objective)
		}
		assert.Less(t, history[6], 0.99*history[1])
	})
}

func TestLearningReplacesDeadAtoms(t *testing.T) {
	d := Dictionary{Euclidean(1), []float64{0, 1000}}
	_, err := NewLearner(d, Coding{Locality: 1}, []float64{-1, 0, 1, 9}).Round(t.Context())
	require.NoError(t, err)
	assert.InDelta(t, 9, d.Atoms[1], 0)
}

func TestLearningIgnoresTheNumberOfThreads(t *testing.T) {
	learn := func(threads int) []float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		m, rng := SPD(3), rand.New(rand.NewPCG(1, 2))
		d := Dictionary{m, randomPoints(m, rng, 9, 1)}
		_, err := NewLearner(d, Coding{Lambda: 0.5}, randomPoints(m, rng, 200, 1)).Round(t.Context())
		require.NoError(t, err)
		return d.Atoms
	}
	assert.Equal(t, learn(1), learn(5))
}

func TestKMeansFindsPlantedClusters(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	vectors := normals(rng, 99, 0.1)
	for i := range vectors {
		vectors[i] += float64(i % 3 * 10)
	}
	centres, clusters := KMeans(Convert[float32](vectors), 1, 3, 10, rng)
	for i, c := range clusters {
		assert.InDelta(t, i%3*10, centres[c], 0.1)
	}
	centres, _ = KMeans([]float32{4, 4, 4}, 1, 3, 10, rng)
	assert.Equal(t, []float32{4}, centres)
}
