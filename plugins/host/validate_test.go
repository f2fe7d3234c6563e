package host

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/plugins"
)

// matrices returns count random SPD matrices, and their Spec.
func matrices(n, count int) (plugins.Spec, []float32) {
	x, random := make([]float32, count*n*n), rand.New(rand.NewPCG(1, 2))
	for m := range slices.Chunk(x, n*n) {
		for i := range n {
			for j := range i {
				m[i*n+j] = random.Float32() - 0.5
				m[j*n+i] = m[i*n+j]
			}
			m[i*n+i] = float32(n)
		}
	}
	return plugins.Spec{Manifold: plugins.SPD, Size: n, Points: 1}, x
}

func TestEveryBadMatrixIsFound(t *testing.T) {
	for _, n := range []int{1, 2, 5, 6, 13} {
		spec, good := matrices(n, 11)
		require.NoError(t, validate(spec, good))
		for at := range good {
			block, diagonal := at/(n*n), at%(n*n)%(n+1) == 0
			x := slices.Clone(good)
			x[at] += 1e-5
			require.NoError(t, validate(spec, x), "rounding is allowed for")
			for _, bad := range []float32{0, -1} {
				fault := "positive definite"
				if x[at] = bad; !diagonal {
					x[at], fault = bad+2, "symmetric"
				}
				assert.EqualError(t, validate(spec, x), fmt.Sprintf("it gave a matrix that is not %s for block %d", fault, block))
			}
		}
	}
}

func TestEveryBadNumberIsFound(t *testing.T) {
	spec := plugins.Spec{Manifold: plugins.Euclidean, Size: 1, Points: 1}
	for _, bad := range []float32{float32(math.NaN()), float32(math.Inf(-1)), 2e18} {
		for at := range 21 {
			x := make([]float32, 21)
			x[at] = bad
			assert.EqualError(t, validate(spec, x), fmt.Sprintf("it gave %v for block %d", bad, at))
		}
	}
	assert.NoError(t, validate(spec, slices.Repeat([]float32{9e17}, 21)))
}

func BenchmarkValidate(b *testing.B) {
	spec, x := matrices(6, 2040)
	for b.Loop() {
		require.NoError(b, validate(spec, x))
	}
}
