// Package texture draws synthetic surfaces for tests and benchmarks.
package texture

import (
	"math"
	"math/rand/v2"

	"streamcode/plugins"
)

// Draw returns a grey specimen of one kind of surface: noise that is smoothed
// along one direction, over a wave that runs in another. Kinds differ in both.
func Draw(kind, width, height int, specimen uint64) plugins.Image {
	var img plugins.Image
	img.Reset(plugins.Grey, width, height)
	rng := rand.New(rand.NewPCG(uint64(kind), specimen))
	sin, cos := math.Sincos(2.4 * float64(kind))
	frequency, phase := 0.4+0.35*float64(kind%5), 7*rng.Float64()
	fromLeft, fromAbove := 0.4*float64(kind%3), 0.8-0.4*float64(kind%3)
	above := make([]float64, width)
	for y := range height {
		left := 0.0
		for x := range width {
			left = fromLeft*left + fromAbove*above[x] + 12*rng.NormFloat64()
			above[x] = left
			wave := 25 * math.Sin(phase+frequency*(cos*float64(x)+sin*float64(y)))
			img.Pix[y*width+x] = uint8(min(max(120+left+wave, 0), 255))
		}
	}
	return img
}

// Tint returns a grey image in colour, with each channel scaled.
func Tint(grey plugins.Image, blue, green, red float64) plugins.Image {
	img := *grey.In(plugins.BGR, new(plugins.Image))
	for i, v := range img.Pix {
		img.Pix[i] = uint8(min(float64(v)*[...]float64{blue, green, red}[i%3], 255))
	}
	return img
}

// Paste copies src into dst, which has the same format, with its corner at (x, y).
func Paste(dst, src *plugins.Image, x, y int) {
	for row := range src.Height {
		copy(dst.Pix[(y+row)*dst.Stride()+x*dst.Format.Channels():], src.Pix[row*src.Stride():][:src.Stride()])
	}
}
