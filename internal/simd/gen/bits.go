package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const setBytes = 4 * vecBytes

func bitKernels() {
	kernel("exceed", "func(dst []Bits, pixels []int16, from int, offsets []int32, groups, runs int, threshold int16)", exceed)
	kernel("findArcs", "func(a *Arcs, ring *[8]Bits, within *Bits, groups int)", findArcs)
	kernel("intersect", "func(dst []float32, pairs [][2]*Bits, groups int)", intersect)
}

// exceed shifts each outcome in by averaging with it, which halves the word and
// sets its top bit or leaves that clear.
func exceed() {
	dst, offsets, threshold := base("dst"), base("offsets"), YMM()
	VPBROADCASTW(parameter("threshold"), threshold)
	inGroups(length("offsets"), 8, func(n int) {
		pixels, out := base("pixels"), operand.Mem{Base: clone(dst.Base)}
		LEAQ(pixels.Idx(integer("from"), 2), pixels.Base)
		others := make([]operand.Mem, n)
		for k := range others {
			others[k] = pixels.Idx(GP64(), 2)
			MOVLQSX(offsets.Offset(4*k), others[k].Index)
		}
		groups := AllocLocal(8) // no register is left
		MOVQ(integer("groups"), groups)
		top := newLabel("group")
		Label(top)
		sets := zeros(n)
		repeat(integer("runs"), func() {
			limit := YMM()
			VPADDW(pixels, threshold, limit)
			for k, set := range sets {
				above := read(others[k], vecBytes)
				VPCMPGTW(limit, above, above)
				VPAVGW(above, set, set)
			}
			advance(vecBytes, pixels)
		})
		for k, set := range sets {
			VMOVDQU(set, out.Offset(k*setBytes))
		}
		advance(vecBytes, out)
		DECQ(groups)
		JNZ(operand.LabelRef(top))
		advance(n*setBytes, dst)
		advance(n*4, offsets)
	})
}

func findArcs() {
	const irregular = 9
	lengths, ring, within := pointer("a"), pointer("ring"), pointer("within")
	starts := lengths.Offset((irregular + 1) * setBytes)
	repeat(integer("groups"), func() {
		var f formula
		and := func(a, b *value) *value { return f.symmetric(VANDPS, a, b) }
		without := func(a, b *value) *value { return f.apply(VANDNPS, b, a) }
		or := func(a, b *value) *value { // where a nil a is empty
			if a == nil {
				return b
			}
			return f.symmetric(VORPS, a, b)
		}
		var started, broken *value
		for i := range 8 {
			start := without(at(ring.Offset(i*setBytes)), at(ring.Offset((i+7)%8*setBytes)))
			f.store(starts.Offset(i*setBytes), start)
			if i > 0 {
				broken = or(broken, and(started, start))
			}
			if i < 7 {
				started = or(started, start)
			}
		}
		f.store(lengths.Offset(irregular*setBytes), and(broken, at(within)))
		atLeast := [irregular]*value{without(at(within), broken)}
		for i := range 8 {
			in := at(ring.Offset(i * setBytes))
			for n := i + 1; n > 0; n-- {
				atLeast[n] = or(atLeast[n], and(atLeast[n-1], in))
			}
		}
		for n, set := range atLeast {
			if n < 8 {
				set = without(set, atLeast[n+1])
			}
			f.store(lengths.Offset(n*setBytes), set)
		}
		f.emit()
		advance(vecBytes, lengths, ring, within)
	})
}

// intersect looks up the bits in each half of a byte. Four counts share the
// fields of one integer while its lanes are added up.
func intersect() {
	dst, pairs, zero := base("dst"), base("pairs"), zeros(1)[0]
	nibble, ones := read(table(15), vecBytes), read(table(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4), vecBytes)
	count := func(pair operand.Mem, groups int) reg.VecVirtual {
		a, b := operand.Mem{Base: GP64()}, operand.Mem{Base: GP64()}
		MOVQ(pair, a.Base)
		MOVQ(pair.Offset(8), b.Base)
		var sum reg.VecVirtual
		for g := range groups {
			low, high := read(vec(a, g), vecBytes), YMM()
			VPAND(vec(b, g), low, low)
			VPSRLW(operand.U8(4), low, high)
			for _, half := range []reg.VecVirtual{low, high} {
				VPAND(nibble, half, half)
				VPSHUFB(half, ones, half)
			}
			VPADDB(high, low, low)
			if g > 0 {
				VPADDB(sum, low, low)
			}
			sum = low
		}
		VPSADBW(zero, sum, sum)
		return sum
	}
	loop := func(groups int) {
		inGroups(length("pairs"), 4, func(n int) {
			fields, other := count(pairs, groups), XMM()
			for k := 1; k < n; k++ {
				next := count(pairs.Offset(16*k), groups)
				VPSLLQ(operand.U8(16*k), next, next)
				VPOR(next, fields, fields)
			}
			counts := fields.AsX()
			VEXTRACTI128(operand.U8(1), fields, other)
			VPADDW(other, counts, counts)
			VPSHUFD(operand.U8(0x4e), counts, other)
			VPADDW(other, counts, counts)
			VPMOVZXWD(counts, counts)
			VCVTDQ2PS(counts, counts)
			if n == 4 {
				VMOVUPS(counts, dst)
			}
			for k := range n % 4 {
				VEXTRACTPS(operand.U8(k), counts, dst.Offset(4*k))
			}
			advance(4*n, dst)
			advance(16*n, pairs)
		})
	}
	CMPQ(integer("groups"), operand.U8(1))
	JE(operand.LabelRef("small"))
	loop(4)
	JMP(operand.LabelRef("end"))
	Label("small")
	loop(1)
	Label("end")
}
