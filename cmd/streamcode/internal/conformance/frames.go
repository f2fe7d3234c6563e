package conformance

import (
	"image"
	"math/rand/v2"

	"streamcode/plugins"
)

// A pattern gives the value of a channel at a pixel.
type pattern func(x, y int) uint8

func flat(value uint8) pattern { return func(int, int) uint8 { return value } }

func stripes(x, _ int) uint8 { return uint8(x % 2 * 255) }

// texture is slanted bands under noise.
func texture(seed uint64) pattern {
	random := rand.NewPCG(seed, 0)
	return func(x, y int) uint8 { return uint8((x+2*y)%16*8) + uint8(random.Uint64()%128) }
}

// within is p inside r, and mid-grey outside.
func within(r image.Rectangle, p pattern) pattern {
	return func(x, y int) uint8 {
		if image.Pt(x, y).In(r) {
			return p(x, y)
		}
		return 128
	}
}

func paint(format plugins.PixelFormat, width, height int, p pattern) *plugins.Image {
	img := new(plugins.Image)
	img.Reset(format, width, height)
	channels := format.Channels()
	for y := range height {
		row := img.Pix[y*img.Stride():][:img.Stride()]
		for i := range row {
			row[i] = p(i/channels, y)
		}
	}
	return img
}
