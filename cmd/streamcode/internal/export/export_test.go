package export

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/riemann"
)

// The files themselves are checked with NumPy and SciPy in cmd/streamcode.

func TestABlocksSamplesAreAveraged(t *testing.T) {
	dictionary := riemann.Dictionary{Manifold: riemann.Euclidean(2), Atoms: []float64{0, 0, 1, 0, 0, 1}}
	coder, err := riemann.NewCoder(dictionary, riemann.Coding{Lambda: 0.1, Pool: 2})
	require.NoError(t, err)
	r := &pipeline.Result{Grid: plugins.Grid{Width: 64, Height: 32}, Blocks: make([]pipeline.Block, 2)}
	coder.Encode(&r.Prediction.Codes, []float32{0.5, 0.25, 0.25, 0.25, 0.1, 0.2, 0.3, 0.6})

	for pool, want := range map[bool][][]float32{
		false: {{0.375, 0.375, 0.25}, {0.4, 0.2, 0.4}},
		true:  {{0.3875, 0.2875, 0.325}},
	} {
		g, n := newGatherer(Options{3, pool}), 0
		for row := range g.rows(&pipeline.Frame{Image: plugins.Image{Width: 64, Height: 32}}, r) {
			assert.Equal(t, []int32{0, 1, 2}, row.atoms)
			assert.InDeltaSlice(t, want[n], row.weights, 0.01)
			n++
		}
		assert.Len(t, want, n)
	}
}
