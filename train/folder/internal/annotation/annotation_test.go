package annotation

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompressedRunsAsPycocotoolsWritesThem(t *testing.T) {
	assert.Equal(t, []int{0, 5, 1000, 700, 3, 15, 16, 40000, 2}, unpackRuns("05Xo0ge0kPOcZO=aQW1B"))
}

func TestEveryOrientation(t *testing.T) {
	stored := &Raster{Census: Census{Size: image.Pt(3, 2)}, Pix: []uint16{1, 2, 3, 4, 5, 6}}
	for orientation, want := range map[int][]uint16{
		1: {1, 2, 3, 4, 5, 6}, 2: {3, 2, 1, 6, 5, 4}, 3: {6, 5, 4, 3, 2, 1}, 4: {4, 5, 6, 1, 2, 3},
		5: {1, 4, 2, 5, 3, 6}, 6: {4, 1, 5, 2, 6, 3}, 7: {6, 3, 5, 2, 4, 1}, 8: {3, 6, 2, 5, 1, 4},
	} {
		assert.Equal(t, want, stored.Turned(orientation).Pix, orientation)
	}
}

func TestLabelMeShapesHaveTheirAreas(t *testing.T) {
	stencil := image.NewGray(image.Rect(0, 0, 4, 3))
	copy(stencil.Pix, []uint8{1, 1, 0, 1, 1, 1})
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, stencil))
	for _, c := range []struct {
		shape labelMeShape
		area  float64
	}{
		{labelMeShape{Type: "circle", Points: [][2]float64{{50, 50}, {68, 74}}}, math.Pi * 30.5 * 30.5},
		{labelMeShape{Type: "line", Points: [][2]float64{{10, 10}, {70, 90}}}, 100 * lineWidth},
		{labelMeShape{Type: "linestrip", Points: [][2]float64{{10, 10}, {90, 10}, {90, 80}}}, 150 * lineWidth},
		{labelMeShape{Type: "point", Points: [][2]float64{{50, 50}}}, 97},
		{labelMeShape{Points: [][2]float64{{-1e9, -1e9}, {1e9, -1e9}, {0, 1e300}}}, 100 * 100},
		{labelMeShape{Type: "mask", Points: [][2]float64{{20, 20}, {23, 22}}, Mask: file.Bytes()}, 5},
	} {
		r, err := (&Drawing{Size: image.Pt(100, 100), shapes: []shape{{"a", c.shape.paint}}}).Draw()
		require.NoError(t, err)
		assert.InEpsilon(t, c.area, r.Values[1].Pixels, 0.02, c.shape.Type)
	}
}
