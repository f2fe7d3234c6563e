package simd

import (
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTint(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for pixels := range 100 {
		src, dst := make([]uint8, 3*pixels), make([]uint8, 3*pixels+1)
		for i := range src {
			src[i] = uint8(rng.Uint32())
		}
		bgr, opacity := []uint8{uint8(rng.Uint32()), 255, uint8(pixels)}, []int{0, Opaque, rng.IntN(Opaque)}[pixels%3]
		tint := NewTint(color.RGBA{B: bgr[0], G: bgr[1], R: bgr[2]}, opacity)
		tint.Apply(dst, src)
		share := float64(opacity) / Opaque
		for i, level := range src {
			require.InDelta(t, (1-share)*float64(level)+share*float64(bgr[i%3]), dst[i], 1)
		}
		require.Zero(t, dst[len(src)])
		require.True(t, opacity > 0 || slices.Equal(src, dst[:len(src)]))
		tint.Apply(src, src)
		require.Equal(t, dst[:len(src)], src, "in place")
	}
}
