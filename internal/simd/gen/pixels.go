package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func pixelKernels() {
	kernel("expandLuma", "func(dst, src []uint8)", expandLuma)
	kernel("greyFromBGR", "func(dst, src []uint8)", greyFromBGR)
}

// vectorsOf returns the number of whole vectors in a slice of bytes.
func vectorsOf(name string) reg.Register {
	n := length(name)
	SHRQ(operand.U8(5), n)
	return n
}

func expandLuma() {
	dst, src, zero := base("dst"), base("src"), zeros(1)[0]
	repeat(vectorsOf("dst"), func() {
		y, low, high := YMM(), YMM(), YMM()
		VMOVDQU(src, y)
		VPSUBUSB(table(16), y, y)
		VPUNPCKLBW(zero, y, low)
		VPUNPCKHBW(zero, y, high)
		VPMULHRSW(words(5387), low, low)
		VPMULHRSW(words(5387), high, high)
		VPACKUSWB(high, low, low)
		VPADDUSB(low, y, y)
		VMOVDQU(y, dst)
		advance(vecBytes, dst, src)
	})
}

// greyFromBGR reads four bytes past the last pixel that it converts.
func greyFromBGR() {
	const none = 0x80
	dst, src, order := base("dst"), base("src"), YMM()
	VPMOVZXBD(table(0, 4, 1, 5, 2, 6, 3, 7), order)
	repeat(vectorsOf("dst"), func() {
		var grey [4]reg.VecVirtual
		for i := range grey {
			grey[i] = YMM()
			red := YMM()
			VMOVDQU(src.Offset(24*i), grey[i].AsX())
			VINSERTI128(operand.U8(1), src.Offset(24*i+12), grey[i], grey[i])
			VPSHUFB(table(2, none, none, none, 5, none, none, none, 8, none, none, none, 11, none, none, none), grey[i], red)
			VPSHUFB(table(0, none, 1, none, 3, none, 4, none, 6, none, 7, none, 9, none, 10, none), grey[i], grey[i])
			VPMADDWD(dwords(3735|19235<<16), grey[i], grey[i])
			VPMADDWD(dwords(9798), red, red)
			VPADDD(red, grey[i], grey[i])
			VPADDD(dwords(1<<14), grey[i], grey[i])
			VPSRLD(operand.U8(15), grey[i], grey[i])
		}
		VPACKSSDW(grey[1], grey[0], grey[0])
		VPACKSSDW(grey[3], grey[2], grey[2])
		VPACKUSWB(grey[2], grey[0], grey[0])
		VPERMD(grey[0], order, grey[0])
		VMOVDQU(grey[0], dst)
		advance(vecBytes, dst)
		advance(3*vecBytes, src)
	})
}
