package simd

import "math/bits"

// Bits is a set of pixels in the inner rows of a plane: all but its first and
// its last. A pixel has the same bit in every set of the same side, and no more
// is promised of their order. So a histogram's bin is a formula of sets, which
// is worked out for 256 pixels at a time.
type Bits [16]uint64

// Words returns how much of a Bits a plane of the given side uses.
func Words(side int) int { return max(side*side/64, 4) }

var (
	exceed    = exceedGo
	findArcs  = findArcsGo
	intersect = intersectGo
)

// Exceed sets dst[k] to the i for which pixels[from+offsets[k]+i] is more than
// threshold above pixels[from+i]. Pixels are from 0 to 4095, and the threshold
// is no farther from zero. There are at most eight offsets.
func Exceed(dst []Bits, pixels []int16, from int, offsets []int32, side int, threshold int16) {
	if len(offsets) > 8 {
		panic("simd: too many offsets")
	}
	length, groups := side*(side-2), Words(side)/4
	for _, offset := range offsets {
		_ = pixels[from+int(offset):][length-1]
	}
	_ = pixels[from:][length-1]
	exceed(dst[:len(offsets)], pixels, from, offsets, groups, length/16/groups, threshold)
}

// exceedGo fills so many groups of four words from runs that have 16 pixels for each
// group. It subtracts four pixels at once, and shifts the signs down their 16 bits.
func exceedGo(dst []Bits, pixels []int16, from int, offsets []int32, groups, runs int, threshold int16) {
	const each, signs = 0x0001_0001_0001_0001, 0x8000_8000_8000_8000
	four := func(i int) uint64 {
		p := pixels[i : i+4]
		return uint64(uint16(p[0])) | uint64(uint16(p[1]))<<16 | uint64(uint16(p[2]))<<32 | uint64(uint16(p[3]))<<48
	}
	bias := each * uint64(0x7fff-int(threshold))
	for k, offset := range offsets {
		for w := range 4 * groups {
			var word uint64
			for run := range runs {
				i := from + 4*(4*groups*run+w)
				word = word>>1 | (four(i+int(offset))+bias-four(i))&signs
			}
			dst[k][w] = word
		}
	}
}

// Irregular stands for the length of an arc that is broken.
const Irregular = 9

// Arcs sorts pixels by which of a ring of eight sets hold them.
type Arcs struct {
	Lengths [Irregular + 1]Bits // in so many sets of the ring, which lie together
	Starts  [8]Bits             // in this set, and not in the one before it
}

// Find fills in a. Its Lengths hold only the pixels that are also within.
func (a *Arcs) Find(ring *[8]Bits, within *Bits, side int) { findArcs(a, ring, within, Words(side)/4) }

func findArcsGo(a *Arcs, ring *[8]Bits, within *Bits, groups int) {
	for w := range 4 * groups {
		var started, broken uint64
		atLeast := [Irregular + 1]uint64{^uint64(0)}
		for i := range ring {
			in := ring[i][w]
			start := in &^ ring[(i+7)%8][w]
			a.Starts[i][w], started, broken = start, started|start, broken|started&start
			for n := i + 1; n > 0; n-- {
				atLeast[n] |= atLeast[n-1] & in
			}
		}
		for n := range Irregular {
			a.Lengths[n][w] = atLeast[n] &^ atLeast[n+1] & within[w] &^ broken
		}
		a.Lengths[Irregular][w] = within[w] & broken
	}
}

// Intersect sets dst[k] to the number of pixels that are in both sets of pairs[k].
func Intersect(dst []float32, pairs [][2]*Bits, side int) {
	intersect(dst[:len(pairs)], pairs, Words(side)/4)
}

func intersectGo(dst []float32, pairs [][2]*Bits, groups int) {
	for k, pair := range pairs {
		count := 0
		for w, word := range pair[0][:4*groups] {
			count += bits.OnesCount64(word & pair[1][w])
		}
		dst[k] = float32(count)
	}
}
