package sparse

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func gaussian(n int, rng *rand.Rand) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x
}

func randomAtoms(k, dim int, rng *rand.Rand) []float32 {
	atoms := gaussian(k*dim, rng)
	for atom := range slices.Chunk(atoms, dim) {
		normalise(atom, 0)
	}
	return atoms
}

// planted returns n noisy sums of three atoms each.
func planted(atoms []float32, dim, n int, rng *rand.Rand) (vectors []float32) {
	for range n {
		x := make([]float32, dim)
		addScaled(x, 0.02, gaussian(dim, rng))
		for _, j := range rng.Perm(len(atoms) / dim)[:3] {
			addScaled(x, float32(rng.NormFloat64()), row(atoms, j, dim))
		}
		vectors = append(vectors, x...)
	}
	return vectors
}

func TestLassoIsOptimal(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		dim, k, lambda := 1+rng.IntN(20), 2+rng.IntN(60), math.Pow(10, -2*rng.Float64())
		atoms, x := randomAtoms(k, dim, rng), gaussian(dim, rng)
		copy(atoms, row(atoms, 1, dim)) // twins must do no harm
		members, weights := NewDictionary(atoms, dim).NewPursuit().Lasso(x, lambda)
		for i, j := range members {
			addScaled(x, -weights[i], row(atoms, int(j), dim))
		}
		for j := range k {
			slope := float64(dot(x, row(atoms, j, dim)))
			if i := slices.Index(members, int32(j)); i >= 0 {
				require.InDelta(t, math.Copysign(lambda, float64(weights[i])), slope, 2e-4)
			}
			require.LessOrEqual(t, math.Abs(slope), lambda+2e-4)
		}
	}
}

func TestOMPFindsASparseCode(t *testing.T) {
	const dim = 64
	atoms, x := randomAtoms(100, dim, rand.New(rand.NewPCG(2, 0))), make([]float32, dim)
	addScaled(x, 3, row(atoms, 7, dim))
	addScaled(x, -1, row(atoms, 99, dim))
	pursuit := NewDictionary(atoms, dim).NewPursuit()
	members, weights := pursuit.OMP(x, 5)
	assert.Equal(t, []int32{7, 99}, members)
	assert.InDeltaSlice(t, []float32{3, -1}, weights, 1e-4)

	members, _ = pursuit.OMP(make([]float32, dim), 5)
	assert.Empty(t, members)
}

// The sizes and the measure are those of Aharon, Elad and Bruckstein's experiment.
func TestLearnersRecoverAPlantedDictionary(t *testing.T) {
	const dim, k = 20, 50
	rng := rand.New(rand.NewPCG(3, 0))
	atoms := randomAtoms(k, dim, rng)
	vectors := planted(atoms, dim, 1500, rng)
	recovered := func(learned []float32) (count int) {
		for atom := range slices.Chunk(atoms, dim) {
			for other := range slices.Chunk(learned, dim) {
				if math.Abs(float64(dot(atom, other))) > 0.99 {
					count++
					break
				}
			}
		}
		return count
	}

	learned, err := KSVD(t.Context(), vectors, dim, k, 3, 80, rng)
	require.NoError(t, err)
	t.Log("K-SVD:", recovered(learned))
	assert.GreaterOrEqual(t, recovered(learned), 44)

	learned = slices.Clone(vectors[:k*dim])
	require.NoError(t, LearnLasso(t.Context(), learned, vectors, dim, 0.2, 200, rng))
	t.Log("lasso:", recovered(learned))
	assert.GreaterOrEqual(t, recovered(learned), 44)
}

func BenchmarkLasso(b *testing.B) {
	const dim = 64
	rng := rand.New(rand.NewPCG(4, 0))
	pursuit, x := NewDictionary(randomAtoms(256, dim, rng), dim).NewPursuit(), gaussian(dim, rng)
	for b.Loop() {
		pursuit.Lasso(x, 1.5)
	}
}
