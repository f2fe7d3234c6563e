package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const side = 32

func planeKernels() {
	kernel("loadGrey", "func(dst []int16, pix []uint8, stride int)", func() {
		loadRows(func(dst reg.VecVirtual, row operand.Mem, half int) { VPMOVZXBW(row.Offset(16*half), dst) })
	})
	kernel("loadChannel", "func(dst []int16, pix []uint8, stride, channel int)", loadChannel)
	kernel("halve", "func(dst, src []int16, side int)", halve)
	kernel("sum", "func(run []int16) int32", sum)
	kernel("filter", "func(dst, a, b, c []int16, s *Stencil, mask *Mask)", filter)
}

// runVectors returns the number of vectors in a slice of int16.
func runVectors(name string) reg.Register {
	n := length(name)
	SHRQ(operand.U8(4), n)
	return n
}

func loadRows(load func(dst reg.VecVirtual, row operand.Mem, half int)) {
	dst, pix, stride := base("dst"), base("pix"), integer("stride")
	times(side, func() {
		PREFETCHT0(pix.Offset(192)) // for the blocks to the right
		for half := range 2 {
			v := YMM()
			load(v, pix, half)
			VMOVDQU(v, vec(dst, half))
		}
		advance(2*vecBytes, dst)
		ADDQ(stride, pix.Base)
	})
}

// loadChannel picks eight pixels out of 24 bytes, by two overlapping loads.
func loadChannel() {
	const none = 0x80
	early, late, channel := YMM(), YMM(), YMM()
	VMOVQ(integer("channel"), channel.AsX())
	VPBROADCASTW(channel.AsX(), channel)
	VPADDB(table(0, none, 3, none, 6, none, 9, none, none, none, none, none, none, none, none, none), channel, early)
	VPADDB(table(none, none, none, none, none, none, none, none, 4, none, 7, none, 10, none, 13, none), channel, late)
	loadRows(func(dst reg.VecVirtual, row operand.Mem, half int) {
		rest := YMM()
		for i, v := range []reg.VecVirtual{dst, rest} {
			VMOVDQU(row.Offset(48*half+8*i), v.AsX())
			VINSERTI128(operand.U8(1), row.Offset(48*half+8*i+24), v, v)
		}
		VPSHUFB(early, dst, dst)
		VPSHUFB(late, rest, rest)
		VPOR(rest, dst, dst)
	})
}

func halve() {
	dst, src := base("dst"), base("src")
	// Four vectors of src make one of dst; pairs lists those that lie above each other.
	loop := func(pairs [2][2]int, shift int) {
		repeat(runVectors("dst"), func() {
			sums := []reg.VecVirtual{YMM(), YMM()}
			for i, pair := range pairs {
				VMOVDQU(vec(src, pair[0]), sums[i])
				VPADDW(vec(src, pair[1]), sums[i], sums[i])
				VPMADDWD(words(1), sums[i], sums[i])
			}
			VPACKSSDW(sums[1], sums[0], sums[0])
			VPERMQ(operand.U8(0xd8), sums[0], sums[0])
			VPMULHRSW(words(1<<(15-shift)), sums[0], sums[0])
			VMOVDQU(sums[0], dst)
			advance(vecBytes, dst)
			advance(4*vecBytes, src)
		})
	}
	CMPQ(integer("side"), operand.U8(side))
	JL(operand.LabelRef("small"))
	loop([2][2]int{{0, 2}, {1, 3}}, 1)
	JMP(operand.LabelRef("end"))
	Label("small")
	loop([2][2]int{{0, 1}, {2, 3}}, 2)
	Label("end")
}

// fold returns op over the eight int32 lanes of v as the function's result.
func fold(op instruction, v reg.VecVirtual) {
	other, result := XMM(), GP32()
	VEXTRACTI128(operand.U8(1), v, other)
	op(other, v.AsX(), v.AsX())
	for _, order := range []operand.U8{0x4e, 0xb1} {
		VPSHUFD(order, v.AsX(), other)
		op(other, v.AsX(), v.AsX())
	}
	VMOVD(v.AsX(), result)
	Store(result, ReturnIndex(0))
}

func sum() {
	run, total, ones := base("run"), zeros(1)[0], YMM()
	VMOVDQU(words(1), ones)
	inGroups(runVectors("run"), 4, func(n int) {
		for i := range n {
			pairs := YMM()
			VPMADDWD(vec(run, i), ones, pairs)
			VPADDD(pairs, total, total)
		}
		advance(n*vecBytes, run)
	})
	fold(VPADDD, total)
}

func filter() {
	dst, a, b, c, stencil, mask := base("dst"), base("a"), base("b"), base("c"), pointer("s"), pointer("mask")
	second, third, offset, masks := YMM(), YMM(), YMM(), []reg.VecVirtual{YMM(), YMM()}
	for i, v := range []reg.VecVirtual{second, third, offset} {
		VPBROADCASTW(stencil.Offset(2*i), v)
	}
	for i, v := range masks {
		VMOVDQU(vec(mask, i), v)
	}
	position := GP64()
	XORQ(position, position)
	// loop takes the weights of b and c, where unknown leaves them to run time.
	const unknown = 9
	loop := func(weights [2]int16, absolute bool) {
		inGroups(runVectors("dst"), 4, func(n int) {
			for i := range n {
				v := read(vec(a.Idx(position, 1), i), vecBytes)
				if weights[0] == 0 || weights[0] == unknown {
					VPADDW(offset, v, v)
				}
				for k, run := range []operand.Mem{b, c} {
					pixels, term := vec(run.Idx(position, 1), i), YMM()
					switch weights[k] {
					case 1:
						VPADDW(pixels, v, v)
					case -1:
						VPSUBW(pixels, v, v)
					case -2, unknown:
						VPMULLW(pixels, []reg.VecVirtual{second, third}[k], term)
						VPADDW(term, v, v)
					}
				}
				if absolute {
					VPABSW(v, v)
				}
				VPAND(masks[i%2], v, v)
				VMOVDQU(v, vec(dst.Idx(position, 1), i))
			}
			ADDQ(operand.U32(n*vecBytes), position)
		})
		JMP(operand.LabelRef("end"))
	}
	for _, weights := range [][2]int16{{-1, 0}, {1, -2}, {0, 0}, {1, 0}, {unknown, unknown}} {
		other, signed := newLabel("other"), newLabel("signed")
		if weights[0] != unknown {
			CMPL(stencil, operand.I32(int32(weights[1])<<16|int32(uint16(weights[0]))))
			JNE(operand.LabelRef(other))
		}
		if weights[0] != unknown && weights[0] != 0 {
			CMPW(stencil.Offset(4), operand.U8(0))
			JNE(operand.LabelRef(other))
		}
		CMPB(stencil.Offset(6), operand.U8(0))
		JE(operand.LabelRef(signed))
		loop(weights, true)
		Label(signed)
		loop(weights, false)
		Label(other)
	}
	Label("end")
}
