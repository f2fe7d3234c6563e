//go:build !race

package pipeline

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/models"
)

// The race detector makes pools drop a quarter of their scratch space, so this cannot run under it.
func TestLabellingAllocatesNothingPerBlock(t *testing.T) {
	l, f := embeddedLabeller(t, Options{Preprocessing: new(models.Preprocessing)}), &Frame{Image: texture.Draw(1, 1920, 1080, 0)}
	var r Result
	fewest := 1e9 // a pool may drop its scratch space at any time
	for range 5 {
		fewest = min(fewest, testing.AllocsPerRun(1, func() { require.NoError(t, l.Process(&r, f)) }))
	}
	assert.Less(t, fewest, float64(len(r.Blocks))/10)
}
