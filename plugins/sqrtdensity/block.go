package sqrtdensity

import (
	"slices"

	"streamcode/internal/simd"
	"streamcode/plugins"
	"streamcode/plugins/internal/pyramid"
)

// Where a block keeps its pyramids. Comparisons address them all by one offset.
const (
	size       = len(pyramid.Pyramid{})
	intensity  = 0 * size // grey, or green in a colour image
	horizontal = 1 * size // |Ix|
	vertical   = 2 * size // |Iy|
	nothing    = 3 * size // zeros
	blue       = 4 * size
	red        = 5 * size
)

const deepest = pyramid.Levels - 1

var (
	// slopes leads from nothing to |Ix| and to |Iy|.
	slopes = []int32{int32(horizontal - nothing), int32(vertical - nothing)}

	// For each level: the steps to a pixel's neighbours in turn, those across to the
	// first four from their opposites, and the pixels that have all their neighbours.
	rings     [pyramid.Levels][8]int32
	opposites [pyramid.Levels][4]int32
	masks     [pyramid.Levels]*simd.Mask
	interiors [pyramid.Levels]simd.Bits
)

func init() {
	for level := range pyramid.Level(pyramid.Levels) {
		side := level.Side()
		row := int32(side)
		rings[level] = [8]int32{1, 1 + row, row, row - 1, -1, -1 - row, -row, 1 - row}
		opposites[level] = [4]int32{2, 2 + 2*row, 2 * row, 2*row - 2}
		masks[level] = simd.InteriorMask(side, 1)
		marks := make([]int16, 2*side*side) // a plane of zeros, and one with 1 inside
		for i, keep := range slices.Repeat(masks[level][:], side*side/simd.Side) {
			marks[side*side+i] = -keep
		}
		simd.Exceed(interiors[level:], marks, 0, []int32{row * row}, side, 0)
	}
}

// A block holds one block's pixels, and the working memory for counting them.
// It holds no pointers, so that the allocator aligns it for the kernels.
type block struct {
	ring      [8]simd.Bits
	arcs      [2]simd.Arcs
	strengths [4]simd.Bits
	pixels    [6 * size]int16
	contrast  [pyramid.Levels]float32 // negative until measured
}

func (b *block) pyramid(at int) *pyramid.Pyramid { return (*pyramid.Pyramid)(b.pixels[at:]) }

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
			slope := b.pyramid(horizontal + i*size)[from:][:length]
			simd.Filter(slope, b.pixels[from+step:], b.pixels[from-step:], b.pixels[from:], &absoluteDifference, masks[level])
			sum += simd.Sum(slope)
		}
		b.contrast[level] = float32(sum) / float32(2*(level.Side()-2)*(level.Side()-2))
	}
	return b.contrast[level]
}

// threshold returns a share of a level's contrast, plus half a grey level.
func (b *block) threshold(level pyramid.Level, share float32) int16 {
	return int16(share*b.contrastAt(level) + float32(level.Unit())/2)
}

// findBrighter finds the arcs of the neighbours that are brighter than a pixel by more than threshold.
func (b *block) findBrighter(arcs *simd.Arcs, level pyramid.Level, threshold int16) {
	from, _ := level.Inner(1)
	simd.Exceed(b.ring[:], b.pixels[:], intensity+from, rings[level][:], level.Side(), threshold)
	arcs.Find(&b.ring, &interiors[level], level.Side())
}
