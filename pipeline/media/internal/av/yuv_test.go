package av

import (
	"image"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheKernelGivesLibswscalesColours(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("libswscale rounds in another way here")
	}
	rng := rand.New(rand.NewPCG(1, 2))
	var scaler Scaler
	defer scaler.Close()
	for _, format := range []string{"yuv420p", "yuv422p"} {
		for _, width := range []int{64, 102, 175} {
			f, samples, err := NewFrame(format, image.Pt(width, 18))
			require.NoError(t, err)
			for i := range samples {
				samples[i] = uint8(rng.Uint32())
			}
			for f.matrix = 1; f.matrix <= 10; f.matrix++ { // BT.709 to BT.2020
				for _, f.FullRange = range []bool{false, true} {
					want, err := scaler.scale(nil, f, width, 8)
					require.NoError(t, err)
					require.Equal(t, want, f.convert(nil), "%s %+v", format, f.Layout)
				}
			}
		}
	}
}

func BenchmarkBGR1080p(b *testing.B) {
	f, _, err := NewFrame("yuv420p", image.Pt(1920, 1080))
	require.NoError(b, err)
	var scaler Scaler
	defer scaler.Close()
	var dst []uint8
	b.Run("kernel", func(b *testing.B) {
		for b.Loop() {
			dst = f.convert(dst)
		}
	})
	b.Run("libswscale", func(b *testing.B) {
		for b.Loop() {
			dst, err = scaler.scale(dst, f, 1920, 8)
			require.NoError(b, err)
		}
	})
}
