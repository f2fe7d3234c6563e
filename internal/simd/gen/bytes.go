package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func byteKernels() {
	kernel("addBytes", "func(sums []float32, src []uint8, weight float32)", addBytes)
	kernel("roundToBytes", "func(dst []uint8, src []float32)", roundToBytes)
}

func addBytes() {
	sums, src, n, weight := base("sums"), base("src"), length("src"), YMM()
	VBROADCASTSS(parameter("weight"), weight)
	SHRQ(operand.U8(3), n)
	repeat(n, func() {
		x := YMM()
		VPMOVZXBD(src, x)
		VCVTDQ2PS(x, x)
		VFMADD213PS(sums, weight, x)
		VMOVUPS(x, sums)
		advance(8, src)
		advance(vecBytes, sums)
	})
}

func roundToBytes() {
	dst, src, n := base("dst"), base("src"), length("dst")
	SHRQ(operand.U8(3), n)
	repeat(n, func() {
		x, high := YMM(), XMM()
		VCVTPS2DQ(src, x)
		VEXTRACTI128(operand.U8(1), x, high)
		VPACKSSDW(high, x.AsX(), high)
		VPACKUSWB(high, high, high)
		VMOVQ(high, dst)
		advance(8, dst)
		advance(vecBytes, src)
	})
}
