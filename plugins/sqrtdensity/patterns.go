package sqrtdensity

import (
	"math/bits"
	"sync"

	"streamcode/internal/simd"
	"streamcode/plugins/internal/pyramid"
)

// A pattern gives each inner pixel a code by comparisons, and each code a bin.
type pattern struct {
	describe func(b *block, n *neighbours)
	bins     *simd.Bins
	size     int
}

// neighbours holds the offsets of a level's first inner row, and of the same
// run shifted to each of the eight neighbours in turn.
type neighbours struct {
	level  pyramid.Level
	centre int32
	ring   [8]int32
}

var patternKinds = map[string]func() pattern{
	"patterns":  sync.OnceValue(binary),
	"ternary":   sync.OnceValue(ternary),
	"gradients": sync.OnceValue(gradients),
}

// newPattern gives a bin to each key that some code has.
func newPattern(codes int, key func(code int) int, describe func(*block, *neighbours)) pattern {
	bins, binOf := new(simd.Bins), map[int]uint8{}
	for code := range codes {
		k := key(code)
		if _, seen := binOf[k]; !seen {
			binOf[k] = uint8(len(binOf))
		}
		bins[code] = binOf[k]
	}
	return pattern{describe, bins, len(binOf)}
}

func (p pattern) at(level pyramid.Level) histogram {
	from, length := level.Inner(1)
	c, row := int32(from), int32(level.Side())
	n := &neighbours{level, c, [8]int32{c + 1, c + 1 + row, c + row, c - 1 + row, c - 1, c - 1 - row, c - row, c + 1 - row}}
	return histogram{p.size, float32((row - 2) * (row - 2)), func(dst []float32, b *block) {
		b.tests = b.tests[:0]
		p.describe(b, n)
		simd.Compare(b.codes[:length], b.pixels[:], b.tests)
		clear(b.tally[:p.size])
		b.tally.Add(p.bins, b.codes[:length], level.Side())
		tally := &b.tally
		for bin := range dst {
			dst[bin] = float32(tally.Count(uint8(bin)))
		}
	}}
}

// irregular is the key of all patterns that are not uniform.
const irregular = 9

// arc returns the number of set bits in a ring if they lie together.
func arc(ring uint8) int {
	if bits.OnesCount8(ring^bits.RotateLeft8(ring, 1)) > 2 {
		return irregular
	}
	return bits.OnesCount8(ring)
}

// binary has a bit for each neighbour that is brighter than the pixel.
func binary() pattern {
	return newPattern(1<<8, func(code int) int {
		if arc(uint8(code)) == irregular {
			return irregular
		}
		return code
	}, func(b *block, n *neighbours) {
		for i, neighbour := range n.ring {
			b.compare(neighbour, n.centre, 0, 1<<i, 0)
		}
	})
}

// ternary has a digit for each neighbour: alike, brighter or darker.
func ternary() pattern {
	const clearly = 0.5 // of the block's contrast
	return newPattern(3*3*3*3*3*3*3*3, func(code int) int {
		var digits [3]uint8
		for i := range 8 {
			digits[code%3] |= 1 << i
			code /= 3
		}
		return arc(digits[1])*(irregular+1) + arc(digits[2])
	}, func(b *block, n *neighbours) {
		threshold, weight := b.threshold(n.level, clearly), int16(1)
		for _, neighbour := range n.ring {
			b.compare(neighbour, n.centre, threshold, weight, 2*weight)
			weight *= 3
		}
	})
}

// gradients has the signs of the differences in four directions, and above them
// the number of thresholds that |Ix| and |Iy| pass.
func gradients() pattern {
	shares := [...]float32{0.6, 1.3, 2.6}
	return newPattern((2*len(shares)+1)<<4, func(code int) int {
		signs, strength := uint8(code&15), code>>4
		if strength == 0 || arc(signs|^signs<<4) == irregular {
			return -1
		}
		return (strength-1)/2<<4 | int(signs)
	}, func(b *block, n *neighbours) {
		for i := range 4 {
			b.compare(n.ring[i], n.ring[i+4], 0, 1<<i, 0)
		}
		for _, share := range shares {
			threshold := b.threshold(n.level, share)
			b.compare(horizontal+n.centre, nothing, threshold, 1<<4, 0)
			b.compare(vertical+n.centre, nothing, threshold, 1<<4, 0)
		}
	})
}
