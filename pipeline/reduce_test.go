package pipeline

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"streamcode/plugins"
)

func TestAveragingWeighsPixelsByTheirAreas(t *testing.T) {
	grey := plugins.Image{Format: plugins.Grey, Width: 3, Height: 2, Pix: []uint8{0, 90, 255, 60, 30, 255}}
	assert.Equal(t, []uint8{40, 190}, averaged(grey, 2, 1).Pix)
	colour := plugins.Image{Format: plugins.BGR, Width: 1, Height: 3, Pix: []uint8{0, 30, 255, 90, 60, 255, 180, 0, 255}}
	assert.Equal(t, []uint8{30, 40, 255, 150, 20, 255}, averaged(colour, 1, 2).Pix)
}
