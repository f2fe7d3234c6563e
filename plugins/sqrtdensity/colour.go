package sqrtdensity

import "math"

// These histograms count the 64 cells of the deepest level. A cell is shared
// between the nearest bins, so that a small change has a small effect.

const (
	cells          = 64
	brightnessBins = 6
	colourSide     = 5
)

// A cell's shares of three bins are packed into one word, so that one addition counts them.
const shareBits, wholeShare = 21, 1 << 14

// brightnessShares maps a cell's value to its shares of the bins, which are
// even in the square root of the brightness.
var brightnessShares = func() (shares [512][2]uint64) {
	for value := range shares {
		place := int(math.Sqrt(float64(value)/512) * (brightnessBins - 1) * wholeShare)
		for i, share := range [...]int{wholeShare - place%wholeShare, place % wholeShare} {
			bin := place/wholeShare + i
			shares[value][bin/3] += uint64(share) << (bin % 3 * shareBits)
		}
	}
	return shares
}()

func (b *block) countBrightness(dst []float32) {
	var dark, bright uint64
	for _, value := range b.pyramid(intensity).Plane(deepest) {
		shares := &brightnessShares[value]
		dark, bright = dark+shares[0], bright+shares[1]
	}
	for i := range 3 {
		dst[i] = float32(dark>>(i*shareBits)&(1<<shareBits-1)) / wholeShare
		dst[3+i] = float32(bright>>(i*shareBits)&(1<<shareBits-1)) / wholeShare
	}
}

// countColours places a cell by how much redder than green and yellower than
// blue it is for its brightness, with the finest bins near grey.
func (b *block) countColours(dst []float32) {
	const darkness, paleness = 60, 0.1
	place := func(tint float32) (bin int, beyond float32) {
		p := (colourSide - 1) / 2 * (1 + tint/(max(tint, -tint)+paleness))
		return int(p), p - float32(int(p))
	}
	clear(dst)
	blues, reds := b.pyramid(blue).Plane(deepest), b.pyramid(red).Plane(deepest)
	for i, g := range b.pyramid(intensity).Plane(deepest) {
		scale := 1 / float32(reds[i]+g+blues[i]+darkness)
		row, u := place(float32(reds[i]-g) * scale)
		column, v := place(float32(reds[i]+g-2*blues[i]) * scale / 2)
		cell := dst[row*colourSide+column:][:colourSide+2]
		cell[0] += (1 - u) * (1 - v)
		cell[1] += (1 - u) * v
		cell[colourSide] += u * (1 - v)
		cell[colourSide+1] += u * v
	}
}
