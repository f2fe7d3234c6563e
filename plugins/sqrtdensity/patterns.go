package sqrtdensity

import (
	"math/bits"
	"slices"
	"sync"

	"streamcode/internal/simd"
	"streamcode/plugins/internal/pyramid"
)

// A pattern sorts a block's inner pixels into sets, by comparing each with its
// neighbours. A bin holds the pixels that two of the sets share.
type pattern struct {
	sort func(b *block, level pyramid.Level)
	bins []bin
	sets func(b *block, of bin) [2]*simd.Bits
}

// A bin is named by two numbers, which its pattern explains.
type bin [2]int

// anywhere stands for the start of an arc that has none, or several.
const anywhere = -1

var patternKinds = map[string]func() pattern{
	"patterns":  sync.OnceValue(binary),
	"ternary":   sync.OnceValue(ternary),
	"gradients": sync.OnceValue(gradients),
}

// binsOf lists the bins that some code falls in, by their lowest codes.
func binsOf(codes int, binOf func(code int) bin) (bins []bin) {
	for code := range codes {
		if b := binOf(code); !slices.Contains(bins, b) {
			bins = append(bins, b)
		}
	}
	return bins
}

func (p pattern) at(level pyramid.Level) histogram {
	inner := level.Side() - 2
	return histogram{len(p.bins), float32(inner * inner), func(b *block) func(dst []float32) {
		pairs := make([][2]*simd.Bits, len(p.bins))
		for i, bin := range p.bins {
			pairs[i] = p.sets(b, bin)
		}
		return func(dst []float32) {
			p.sort(b, level)
			simd.Intersect(dst, pairs, level.Side())
		}
	}}
}

// arc returns the number of set bits in a ring, and the first of them, if they lie together.
func arc(ring uint8) (length, start int) {
	starts := ring &^ bits.RotateLeft8(ring, 1)
	switch bits.OnesCount8(starts) {
	case 0:
		return bits.OnesCount8(ring), anywhere
	case 1:
		return bits.OnesCount8(ring), bits.TrailingZeros8(starts)
	}
	return simd.Irregular, anywhere
}

// starting returns the pixels of a set whose arc has the given start.
func starting(set *simd.Bits, arcs *simd.Arcs, start int) [2]*simd.Bits {
	if start == anywhere {
		return [2]*simd.Bits{set, set}
	}
	return [2]*simd.Bits{set, &arcs.Starts[start]}
}

// binary has a bin for each length and start of the arc of brighter neighbours.
func binary() pattern {
	return pattern{
		sort: func(b *block, level pyramid.Level) { b.findBrighter(&b.arcs[0], level, 0) },
		bins: binsOf(1<<8, func(code int) bin {
			length, start := arc(uint8(code))
			return bin{length, start}
		}),
		sets: func(b *block, of bin) [2]*simd.Bits { return starting(&b.arcs[0].Lengths[of[0]], &b.arcs[0], of[1]) },
	}
}

// ternary has a bin for the lengths of two arcs: of the neighbours that are
// clearly brighter, and of those that are not clearly darker.
func ternary() pattern {
	const clearly = 0.5 // of the block's contrast
	return pattern{
		sort: func(b *block, level pyramid.Level) {
			threshold := b.threshold(level, clearly)
			b.findBrighter(&b.arcs[0], level, threshold)
			b.findBrighter(&b.arcs[1], level, -threshold-1)
		},
		bins: binsOf(3*3*3*3*3*3*3*3, func(code int) bin {
			var digits [3]uint8 // the neighbours that are alike, brighter and darker
			for i := range 8 {
				digits[code%3] |= 1 << i
				code /= 3
			}
			brighter, _ := arc(digits[1])
			notDarker, _ := arc(^digits[2])
			return bin{brighter, notDarker}
		}),
		sets: func(b *block, of bin) [2]*simd.Bits {
			return [2]*simd.Bits{&b.arcs[0].Lengths[of[0]], &b.arcs[1].Lengths[of[1]]}
		},
	}
}

// gradients has a bin for each strength and direction of the slope. The
// direction is the start of the arc of neighbours that are brighter than their opposites.
// The strength is half the number of thresholds that |Ix| and |Iy| pass, rounded
// up. Pixels that lack either have strength 0.
func gradients() pattern {
	return pattern{
		sort: sortGradients,
		bins: binsOf(7<<4, func(code int) bin {
			signs, strength := uint8(code&15), (code>>4+1)/2
			if _, start := arc(signs | ^signs<<4); strength > 0 && start != anywhere {
				return bin{strength, start}
			}
			return bin{0, anywhere}
		}),
		sets: func(b *block, of bin) [2]*simd.Bits { return starting(&b.strengths[of[0]], &b.arcs[0], of[1]) },
	}
}

func sortGradients(b *block, level pyramid.Level) {
	from, _ := level.Inner(1)
	side, within := level.Side(), &interiors[level]
	for i, toward := range rings[level][:4] {
		simd.Exceed(b.ring[i:], b.pixels[:], from-int(toward), opposites[level][i:i+1], side, 0)
		for w := range b.ring[i] {
			b.ring[i+4][w] = ^b.ring[i][w]
		}
	}
	b.arcs[0].Find(&b.ring, within, side)

	for i, share := range [...]float32{0.6, 1.3, 2.6} {
		simd.Exceed(b.ring[2*i:], b.pixels[:], nothing+from, slopes, side, b.threshold(level, share))
	}
	r, directed := &b.ring, &b.arcs[0].Lengths[4]
	for w := range within[:simd.Words(side)] {
		x1, y1, x2, y2, x3, y3 := r[0][w], r[1][w], r[2][w], r[3][w], r[4][w], r[5][w]
		one, three, five := (x1|y1)&directed[w], (x3|x2&y1|x1&y2|y3)&directed[w], (x3&y2|x2&y3)&directed[w]
		b.strengths[0][w], b.strengths[1][w], b.strengths[2][w], b.strengths[3][w] = within[w]&^one, one&^three, three&^five, five
	}
}
