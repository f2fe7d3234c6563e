package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRuns(t *testing.T) {
	forSizes(func(rng *rand.Rand, m, n int) {
		dst, other := random(rng, m), random(rng, m)
		a, b, c := Floats(random(rng, 2*m+2)), Floats(random(rng, m)), Floats(random(rng, m))
		requireRun := func(got []Vec, want func(i int) float32) {
			t.Helper()
			requireEach(t, got, 1, func(i, _, l int) float64 { return float64(want(i*Lanes + l)) })
		}

		offsets, weights := make([]int32, n), Floats(random(rng, 2))
		for k := range offsets {
			offsets[k] = rng.Int32N(20)
		}
		WeightedSum(Floats(dst), a, offsets, weights)
		requireEach(t, dst, n, func(i, k, l int) float64 { return product(weights[k], a[int(offsets[k])+i*Lanes+l]) })

		Deinterleave(Floats(dst), Floats(other), a)
		requireRun(dst, func(i int) float32 { return a[2*i] })
		requireRun(other, func(i int) float32 { return a[2*i+1] })
		Larger(Floats(dst), a, b)
		requireRun(dst, func(i int) float32 { return max(a[i], b[i]) })
		Smaller(Floats(dst), a, b)
		requireRun(dst, func(i int) float32 { return min(a[i], b[i]) })
		Raise(Floats(dst), a, b, c)
		requireRun(dst, func(i int) float32 { return max(min(a[i], b[i]), a[i]*b[i]+c[i]) })
	})
}

func TestSurprise(t *testing.T) {
	forSizes(func(rng *rand.Rand, m, _ int) {
		dst, src, gaussian := Floats(random(rng, m)), Floats(random(rng, m+5)), Floats(random(rng, Groups(GaussianLen)))
		var offsets [PatchDim + 1]int32
		for k := range offsets {
			offsets[k] = rng.Int32N(40)
		}
		Surprise(dst, src, &offsets, gaussian)
		for i, got := range dst {
			var want float64
			for row := range PatchDim {
				y := float64(gaussian[row])
				for k := range row + 1 {
					y += product(gaussian[PatchDim+Triangle(row)+k], src[int(offsets[k])+i]-src[int(offsets[PatchDim])+i])
				}
				want += y * y
			}
			require.InEpsilon(t, want, got, 1e-5)
		}
	})
}
