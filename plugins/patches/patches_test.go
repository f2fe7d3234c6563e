package patches

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"streamcode/internal/testkit/texture"
	"streamcode/plugins"
)

func extract(t testing.TB, settings plugins.Settings, img plugins.Image) (plugins.Spec, []float32) {
	e, err := New(settings)
	require.NoError(t, err)
	dst := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
	require.NoError(t, e.Extract(dst, &img))
	return e.Spec(), dst
}

func TestPatchesAreTheBlocksPixels(t *testing.T) {
	img := texture.Tint(texture.Draw(1, 40, 32, 0), 0.5, 1, 1.2)
	spec, points := extract(t, plugins.Settings{"size": "8", "colour": "true", "normalise": "false"}, img)
	require.Equal(t, []int{192, 49}, []int{spec.Size, spec.Points})
	// The second block starts at x = 8, and its tenth patch at (8, 4) within it.
	for i, v := range points[(49+9)*192:][:192] {
		assert.InDelta(t, img.Pix[(4+i/24)*img.Stride()+16*3+i%24], 255*v, 1e-3)
	}
}

func TestNormalisingTakesOffMeanAndContrast(t *testing.T) {
	img := texture.Draw(2, 32, 32, 0)
	_, raw := extract(t, plugins.Settings{"normalise": "false"}, img)
	_, points := extract(t, nil, img)
	pixels := make([]float64, 16)
	for i := range pixels {
		pixels[i] = 255 * float64(raw[i])
	}
	mean, variance := stat.PopMeanVariance(pixels, nil)
	for i, v := range pixels {
		assert.InDelta(t, (v-mean)/math.Sqrt(variance+noise), points[i], 1e-4)
	}

	clear(img.Pix)
	_, points = extract(t, nil, img)
	assert.Equal(t, make([]float32, len(points)), points)
}

func TestWrongSettings(t *testing.T) {
	for cause, settings := range map[string]plugins.Settings{
		"size is": {"size": "5"}, "stride is": {"stride": "0"}, "colour is": {"colour": "red"},
		"normalise is": {"normalise": "often"}, "limit": {"size": "8", "stride": "1"},
	} {
		_, err := New(settings)
		assert.ErrorContains(t, err, cause)
	}
}

func BenchmarkExtract(b *testing.B) {
	img := texture.Draw(0, 1920, 1080, 0)
	for b.Loop() {
		extract(b, nil, img)
	}
}
