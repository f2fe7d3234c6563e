package masks

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"streamcode/internal/segment"
	"streamcode/internal/simd"
)

func TestPackingKeepsEightBits(t *testing.T) {
	features := []float32{1, -0.3, 1.999, 123.456, -7e-9, 5e12}
	got := pack(segment.Blocks{Features: simd.NewMatrix(features, 3)}).unpack().Features
	assert.Equal(t, 2, got.Rows)
	assert.InEpsilonSlice(t, features, got.Data, 1.0/256)
}
