package sqrtdensity

import (
	"streamcode/internal/simd"
	"streamcode/plugins"
	"streamcode/plugins/internal/pyramid"
)

// Where a block keeps its pyramids. Comparisons address them all by one offset.
const (
	size       = int32(len(pyramid.Pyramid{}))
	intensity  = 0 * size // grey, or green in a colour image
	horizontal = 1 * size // |Ix|
	vertical   = 2 * size // |Iy|
	nothing    = 3 * size // zeros
	blue       = 4 * size
	red        = 5 * size
)

const deepest = pyramid.Levels - 1

var masks = [pyramid.Levels]*simd.Mask{simd.InteriorMask(32, 1), simd.InteriorMask(16, 1), simd.InteriorMask(8, 1)}

// A block holds one block's pixels, and the working memory for counting them.
type block struct {
	*planes
	contrast [pyramid.Levels]float32 // negative until measured
	tests    []simd.Comparison
}

// planes holds no pointers, so that the allocator aligns it for the kernels.
type planes struct {
	pixels [6 * size]int16
	codes  [simd.Side * simd.Side]int16
	tally  simd.Tally
}

func (b *block) pyramid(at int32) *pyramid.Pyramid { return (*pyramid.Pyramid)(b.pixels[at:]) }

func (b *block) load(img *plugins.Image, i int) {
	b.pyramid(intensity).Load(img, i, img.Format.Channels()/2, deepest)
	if img.Format == plugins.BGR {
		b.pyramid(blue).Load(img, i, 0, deepest)
		b.pyramid(red).Load(img, i, 2, deepest)
	}
	b.contrast = [...]float32{-1, -1, -1}
}

var absoluteDifference = simd.Stencil{Second: -1, Absolute: true}

// contrastAt returns the mean of |Ix| and |Iy| at a level, and fills in their pyramids.
func (b *block) contrastAt(level pyramid.Level) float32 {
	if b.contrast[level] < 0 {
		from, length := level.Inner(1)
		var sum int32
		for i, step := range [...]int{1, level.Side()} {
			slopes := b.pyramid(horizontal + int32(i)*size)[from:][:length]
			simd.Filter(slopes, b.pixels[from+step:], b.pixels[from-step:], b.pixels[from:], &absoluteDifference, masks[level])
			sum += simd.Sum(slopes)
		}
		b.contrast[level] = float32(sum) / float32(2*(level.Side()-2)*(level.Side()-2))
	}
	return b.contrast[level]
}

// threshold returns a share of a level's contrast, plus half a grey level.
func (b *block) threshold(level pyramid.Level, share float32) int16 {
	return int16(share*b.contrastAt(level) + float32(level.Unit())/2)
}

// compare adds a simd.Comparison to the tests.
func (b *block) compare(a, c int32, threshold, above, below int16) {
	b.tests = append(b.tests, simd.Comparison{})
	t := &b.tests[len(b.tests)-1] // filled in place, as copying it in stalls the processor
	t.A, t.B, t.Threshold, t.Above, t.Below = a, c, threshold, above, below
}
