package masks

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train/sample"
)

// These change an image as another camera or another light would.

// midGrey is the level that a change of contrast leaves as it is.
const midGrey = 110

// transpose mirrors a square image in its diagonal.
func transpose(img *plugins.Image) {
	channels := img.Format.Channels()
	for y := range img.Height {
		for x := range y {
			a, b := (y*img.Width+x)*channels, (x*img.Width+y)*channels
			for c := range channels {
				img.Pix[a+c], img.Pix[b+c] = img.Pix[b+c], img.Pix[a+c]
			}
		}
	}
}

// stretch gives a grey image a random mean level, and more contrast if it has little.
func stretch(img *plugins.Image, rng *rand.Rand) {
	const mostGain = 5
	var sum, squares float64
	for _, v := range img.Pix {
		sum += float64(v)
		squares += float64(v) * float64(v)
	}
	mean := sum / float64(len(img.Pix))
	deviation := math.Sqrt(max(squares/float64(len(img.Pix))-mean*mean, 1))
	gain, level := min(max(35*spread(0.55, rng)/deviation, 1), mostGain), 115*spread(0.35, rng)
	for i, v := range img.Pix {
		img.Pix[i] = nearestLevel(level + gain*(float64(v)-mean))
	}
}

// dull gives an image the look of poor video on a grey day. It fades, and may be blurred, noisy and compressed.
func dull(img *plugins.Image, rng *rand.Rand) {
	if rng.IntN(2) == 0 {
		blur(img, 0.3*spread(1.3, rng))
	}
	fade(img, rng)
	if rng.IntN(3) == 0 {
		addNoise(img, 3*rng.Float64(), rng)
	}
	if rng.IntN(2) == 0 {
		sample.Compress(img, 25+rng.IntN(60))
	}
}

// fade gives an image less light, weak colours, a warm or a cold cast, haze and another contrast.
func fade(img *plugins.Image, rng *rand.Rand) {
	haze, gamma := 35*rng.Float64()*rng.Float64(), 1.05*spread(0.35, rng)
	exposure, warmth := 0.78*spread(0.4, rng), spread(0.1, rng)
	saturation := 70 + rng.IntN(200) // in 256ths
	grey, channels := slices.Clone(img.In(plugins.Grey, new(plugins.Image)).Pix), img.Format.Channels()
	for c := range channels {
		gain := exposure * spread(0.03, rng) * math.Pow(warmth, float64(c-channels/2))
		var levels [256]uint8
		for v := range levels {
			levels[v] = nearestLevel(gain * (haze + (midGrey-haze)*math.Pow(float64(v)/midGrey, gamma)))
		}
		for i, g := range grey {
			v := &img.Pix[i*channels+c]
			*v = levels[min(max(int(g)+(int(*v)-int(g))*saturation/256, 0), 255)]
		}
	}
}

// addNoise adds noise of a standard deviation to the brightness.
func addNoise(img *plugins.Image, deviation float64, rng *rand.Rand) {
	for pixel := range slices.Chunk(img.Pix, img.Format.Channels()) {
		noise := deviation * rng.NormFloat64()
		for c, v := range pixel {
			pixel[c] = nearestLevel(float64(v) + noise)
		}
	}
}

// blur smooths an image by passes of a three-pixel kernel, whose variances add up to the given one.
func blur(img *plugins.Image, variance float64) {
	const flatKernel = 2.0 / 3 // the variance of the widest
	passes := math.Ceil(variance / flatKernel)
	side := int(256 * variance / passes / 2) // the weight of a neighbour, in 256ths
	var before []uint8
	smooth := func(pix []uint8, step int) {
		before = append(before[:0], pix...)
		for i := step; i < len(pix)-step; i++ {
			neighbours := int(before[i-step]) + int(before[i+step])
			pix[i] = uint8((side*neighbours + (256-2*side)*int(before[i]) + 128) / 256)
		}
	}
	for range int(passes) {
		for row := range slices.Chunk(img.Pix, img.Stride()) {
			smooth(row, img.Format.Channels())
		}
		smooth(img.Pix, img.Stride())
	}
}

// resizeSmoothly is pipeline.Resize, less the square pixels that it leaves in an enlargement.
func resizeSmoothly(dst, src *plugins.Image, box image.Rectangle, size image.Point) {
	pipeline.Resize(dst, src, box, size)
	if zoom := float64(size.X) / float64(box.Dx()); zoom > 1.1 {
		blur(dst, (zoom*zoom-1)/8)
	}
}

func nearestLevel(v float64) uint8 { return uint8(min(max(int(v+0.5), 0), 255)) }
