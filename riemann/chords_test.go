package riemann

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"streamcode/internal/simd"
)

func TestChordsGiveTheInnerProductsOfLogarithms(t *testing.T) {
	const length, k, points = 21, 11, 5
	m, rng := Product{{Sphere(length), 3}}, rand.New(rand.NewPCG(1, 2))
	for _, spread := range []float64{0.01, 0.3, 1} {
		atoms, x := rounded(randomPoints(Sphere(length), rng, 20, spread)), rounded(randomPoints(Sphere(length), rng, points, spread))
		chosen, gram, b := make([]simd.Ints, k), make([]simd.Vec, simd.Triangle(k)), newBatch(m)
		for lane := range simd.Lanes {
			for j, atom := range rng.Perm(20)[:k] {
				chosen[j][lane] = int32(atom)
			}
		}
		c := newChordTable(Convert[float32](atoms), length).newChords(length, k)
		b.load(Convert[float32](x))
		require.True(t, c.addGram(gram, b, &b.parts[0], chosen))
		for lane := range points {
			v := logs(m, row(x, lane, length), atoms)
			for i := range k {
				for j := range i + 1 {
					want := floats.Dot(row(v, int(chosen[i][lane]), length), row(v, int(chosen[j][lane]), length))
					assert.InDelta(t, want, gram[simd.Triangle(i)+j][lane], 1e-3*spread*spread)
				}
			}
		}

		b.load(Convert[float32](scaled(-1, row(atoms, int(chosen[0][0]), length))))
		assert.False(t, c.addGram(gram, b, &b.parts[0], chosen), "the antipode")
	}
}
