package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/plugins"
)

func TestAWaveExcitesTheFilterOfItsDirection(t *testing.T) {
	e, err := New(plugins.Settings{"wavelength": "6"})
	require.NoError(t, err)
	var img plugins.Image
	img.Reset(plugins.Grey, side, side)
	for d := range directions {
		sin, cos := math.Sincos(math.Pi * float64(d) / directions)
		for i := range img.Pix {
			img.Pix[i] = uint8(128 + 102*math.Cos(2*math.Pi/6*(cos*float64(i%side)+sin*float64(i/side))))
		}
		matrix := make([]float32, size*size)
		require.NoError(t, e.Extract(matrix, &img))
		for f := range directions {
			want := 0.0
			if f == d {
				want = 0.2 // half the wave's amplitude
			}
			require.InDelta(t, want, math.Sqrt(float64(matrix[(1+f)*(size+1)])), 0.02, "wave %d, filter %d", d, f)
		}
	}
}
