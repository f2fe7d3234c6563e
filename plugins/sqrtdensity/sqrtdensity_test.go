package sqrtdensity

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/texture"
	"streamcode/plugins"
	"streamcode/riemann"
)

func extract(t testing.TB, histograms string, img plugins.Image) []float32 {
	t.Helper()
	e, err := New(plugins.Settings{"histograms": histograms})
	require.NoError(t, err)
	points := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
	require.NoError(t, e.Extract(points, img.In(e.Spec().Pixels, new(plugins.Image))))
	return points
}

const everything = "patterns@1,patterns@4,ternary@1,ternary@2,gradients@1,gradients@4,brightness,colour"

func TestPointsLieOnTheSphere(t *testing.T) {
	grey := texture.Draw(3, 32, 32, 0)
	for _, img := range []plugins.Image{grey, texture.Tint(grey, 0, 0, 0), texture.Tint(grey, 99, 99, 99), texture.Tint(grey, 99, 0, 0), texture.Tint(grey, 0, 0, 99)} {
		point := extract(t, everything, img)
		assert.NoError(t, riemann.Sphere(len(point)).Check(riemann.Convert[float64](point)))
	}
}

func TestPatternsMatchADirectCount(t *testing.T) {
	img := texture.Draw(1, 32, 32, 0)
	want, bins := make([]float32, 59), binary().bins
	for y := 1; y < 31; y++ {
		for x := 1; x < 31; x++ {
			code := 0
			for bit, d := range [][2]int{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}} {
				if img.Pix[(y+d[1])*32+x+d[0]] > img.Pix[y*32+x] {
					code |= 1 << bit
				}
			}
			want[bins[code]]++
		}
	}
	root(want, 900, 1)
	assert.Equal(t, want, extract(t, "patterns@1", img))
}

func TestOnlyTernaryPatternsIgnoreAQuarterTurn(t *testing.T) {
	img, turned := texture.Draw(2, 32, 32, 0), texture.Draw(0, 32, 32, 0)
	for i := range turned.Pix {
		turned.Pix[i] = img.Pix[i%32*32+31-i/32]
	}
	assert.Equal(t, extract(t, "ternary@1,ternary@2", img), extract(t, "ternary@1,ternary@2", turned))
	before, after := extract(t, "gradients@1", img), extract(t, "gradients@1", turned)
	assert.Len(t, before, 25)
	assert.NotEqual(t, before, after)
	assert.InDelta(t, slices.Max(before[1:]), slices.Max(after[1:]), 0.01)
}

func TestColourAndBrightnessLandInTheirBins(t *testing.T) {
	grey := texture.Draw(0, 32, 32, 0)
	fullest := func(histogram string, blue, green, red float64) int {
		point := extract(t, histogram, texture.Tint(grey, blue, green, red))
		return slices.Index(point, slices.Max(point))
	}
	assert.Equal(t, 12, fullest("colour", 1, 1, 1), "grey is the middle")
	assert.Equal(t, 4, fullest("colour", 0.1, 0.1, 1)/colourSide, "red is the last row")
	assert.Less(t, fullest("brightness", 0.3, 0.3, 0.3), fullest("brightness", 1, 1, 1))
}

func TestABlockIgnoresItsSurroundings(t *testing.T) {
	tile, frame := texture.Draw(1, 32, 32, 0), texture.Draw(2, 100, 70, 0)
	texture.Paste(&frame, &tile, 32, 32)
	alone := extract(t, everything, tile)
	assert.Equal(t, alone, extract(t, everything, frame)[5*len(alone):][:len(alone)])
}

func TestBadHistogramsAreNamed(t *testing.T) {
	for list, want := range map[string]string{"edges@1": "edges@1", "patterns@3": "scale"} {
		_, err := New(plugins.Settings{"histograms": list})
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkFullHD(b *testing.B) {
	img := texture.Draw(1, 1920, 1080, 0)
	e, err := New(nil)
	require.NoError(b, err)
	points := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
	for b.Loop() {
		require.NoError(b, e.Extract(points, &img))
	}
}
