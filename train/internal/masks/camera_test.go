package masks

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"streamcode/plugins"
)

func TestBlurSpreadsALineByItsVariance(t *testing.T) {
	const side, middle = 15, 7
	for _, variance := range []float64{0.2, 1.5} {
		var img plugins.Image
		img.Reset(plugins.Grey, side, side)
		for y := range side {
			img.Pix[y*side+middle] = 255
		}
		blur(&img, variance)
		var sum, moment float64
		for x, v := range img.Pix[middle*side:][:side] {
			sum += float64(v)
			moment += float64(v) * float64((x-middle)*(x-middle))
		}
		assert.InDelta(t, 255, sum, 3)
		assert.InDelta(t, variance, moment/sum, 0.05)
	}
}
