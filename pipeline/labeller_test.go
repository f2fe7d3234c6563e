package pipeline

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/plugins"
)

func embeddedLabeller(t testing.TB, o Options) *Labeller {
	m, err := models.Embedded()
	require.NoError(t, err)
	l, err := NewLabeller(m, o)
	require.NoError(t, err)
	return l
}

func TestABlockHasTheSameScoresAloneAndInAFrame(t *testing.T) {
	l, frame := embeddedLabeller(t, Options{Threshold: NoUnknown}), texture.Draw(0, 100, 70, 0)
	for kind := range 5 {
		tile := texture.Draw(kind, 32, 32, 1)
		texture.Paste(&frame, &tile, 68, 38) // the last block is shifted inward
		var alone, within Result
		require.NoError(t, l.Process(&alone, &Frame{Image: tile}))
		require.NoError(t, l.Process(&within, &Frame{Image: frame}))
		require.Len(t, within.Blocks, 12)
		assert.Equal(t, alone.Prediction.Blocks[0].Class, within.Prediction.Blocks[11].Class)
		assert.InEpsilon(t, alone.Prediction.Blocks[0].Novelty, within.Prediction.Blocks[11].Novelty, 1e-3)
	}
}

func TestTransparentBlocksCountForNothing(t *testing.T) {
	l, f := embeddedLabeller(t, Options{}), &Frame{Image: texture.Draw(0, 64, 32, 0), Alpha: make([]uint8, 64*32)}
	var r Result
	require.ErrorContains(t, l.Process(&r, f), "wholly transparent")
	f.Alpha[40] = 1
	require.NoError(t, l.Process(&r, f))
	assert.Equal(t, Empty, r.Blocks[0].Label)
	assert.Equal(t, []Share{{r.Blocks[1].Label, 1}}, r.Shares)
}

func TestTheThresholdDecidesWhatIsUnknown(t *testing.T) {
	f := &Frame{Image: texture.Draw(0, 128, 128, 0)}
	var r Result
	require.NoError(t, embeddedLabeller(t, Options{Threshold: 0.01}).Process(&r, f))
	assert.Equal(t, []Share{{Unknown, 1}}, r.Shares)
	assert.Equal(t, Unknown, r.Label)
	assert.Equal(t, image.Rect(0, 0, 128, 128), r.Regions[0].Box)
	require.NoError(t, embeddedLabeller(t, Options{Threshold: NoUnknown}).Process(&r, f))
	assert.GreaterOrEqual(t, r.Label, Label(0))
	assert.Empty(t, r.Regions)
}

func TestRegionsGrowFromSeedsOnly(t *testing.T) {
	r := Result{Grid: plugins.Grid{Width: 160, Height: 64}}
	for _, novelty := range []float32{3, 0, 0, 0, 1.5, 0, 1.5, 0, 0, 1.5} {
		r.Blocks = append(r.Blocks, Block{Novelty: novelty})
	}
	r.growRegions(&Frame{Image: plugins.Image{Width: 160, Height: 64}}, 1, 2, 0)
	assert.Equal(t, []Region{{Box: image.Rect(0, 0, 64, 64), Area: 2048, Novelty: 3}}, r.Regions)
}

func TestAnotherExtractorIsRefused(t *testing.T) {
	m, err := models.Embedded()
	require.NoError(t, err)
	m.Descriptor[0].Version = "0"
	_, err = NewLabeller(m, Options{})
	assert.ErrorContains(t, err, "has version 1, and the model needs 0")
}

// Flat and saturated blocks have nearly singular covariances, whose logarithms cost more.
func BenchmarkProcess(b *testing.B) {
	l := embeddedLabeller(b, Options{Preprocessing: new(models.Preprocessing)})
	for _, c := range []struct {
		name             string
		width, height    int
		blue, green, red float64
	}{
		{"160x120", 160, 120, 0.8, 1, 1.1}, {"1080p", 1920, 1080, 0.8, 1, 1.1}, {"4K", 3840, 2160, 0.8, 1, 1.1},
		{"saturated", 1920, 1080, 0.1, 0.1, 1}, {"flat", 1920, 1080, 99, 0, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			f, r := &Frame{Image: texture.Tint(texture.Draw(1, c.width, c.height, 0), c.blue, c.green, c.red)}, new(Result)
			for b.Loop() {
				require.NoError(b, l.Process(r, f))
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(r.Blocks)), "µs/block")
		})
	}
}
