package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const indexMask = 1<<13 - 1

func selectKernels() {
	kernel("smallestAbove", "func(dst *[8]Ints, values []Vec, floor *Ints)", smallestAbove)
	kernel("twoLargest", "func(values []Vec) (first, second float32)", twoLargest)
	kernel("mostExceeding", "func(values, bounds, weights []Vec, offset float32) int32", mostExceeding)
}

// keyed keeps the given bits of v, but for the lowest, which it replaces by index.
func keyed(v, index reg.VecVirtual, bits uint32) {
	VPAND(dwords(bits&^indexMask), v, v)
	VPOR(index, v, v)
}

// smallestAbove sinks each key through a sorted list that stays in registers.
func smallestAbove() {
	dst, values, floor := pointer("dst"), base("values"), YMM()
	VMOVDQU(pointer("floor"), floor)
	best, index := make([]reg.VecVirtual, 8), zeros(1)[0]
	for i := range best {
		best[i] = YMM()
		VMOVDQU(dwords(math.MaxInt32), best[i])
	}
	repeat(length("values"), func() {
		key, above, sinking := YMM(), YMM(), YMM()
		VMOVDQU(values, key)
		keyed(key, index, math.MaxInt32)
		VPCMPGTD(floor, key, above)
		VPANDN(dwords(math.MaxInt32), above, above)
		VPMAXSD(above, key, key)
		for i := len(best) - 1; i > 0; i-- {
			VPMAXSD(best[i-1], key, sinking)
			VPMINSD(sinking, best[i], best[i])
		}
		VPMINSD(key, best[0], best[0])
		VPADDD(dwords(1), index, index)
		advance(vecBytes, values)
	})
	for i := range best {
		VMOVDQU(best[i], vec(dst, i))
	}
}

func mostExceeding() {
	values, bounds, weights := base("values"), base("bounds"), base("weights")
	offset, index, best := YMM(), YMM(), zeros(1)[0]
	VBROADCASTSS(parameter("offset"), offset)
	VPMOVZXBD(table(0, 1, 2, 3, 4, 5, 6, 7), index)
	repeat(length("values"), func() {
		excess := YMM()
		VADDPS(values, offset, excess)
		VANDPS(dwords(math.MaxInt32), excess, excess)
		VSUBPS(bounds, excess, excess)
		VMULPS(weights, excess, excess)
		keyed(excess, index, math.MaxUint32)
		VPMAXSD(excess, best, best)
		VPADDD(dwords(8), index, index)
		advance(vecBytes, values, bounds, weights)
	})
	fold(VPMAXSD, best)
}

// twoLargest keeps the best two of each lane, and then merges the lanes by halves.
func twoLargest() {
	values, first, second := base("values"), read(floats(-math.MaxFloat32), vecBytes), read(floats(-math.MaxFloat32), vecBytes)
	admit := func(v reg.VecVirtual) {
		loser := YMM()
		VMINPS(v, first, loser)
		VMAXPS(v, first, first)
		VMAXPS(loser, second, second)
	}
	repeat(length("values"), func() {
		admit(read(values, vecBytes))
		advance(vecBytes, values)
	})
	for i, order := range []operand.U8{0x4e, 0x4e, 0xb1} {
		swap, others := []instruction{VPERMPD, VPERMILPS, VPERMILPS}[i], []reg.VecVirtual{YMM(), YMM()}
		swap(order, first, others[0])
		swap(order, second, others[1])
		VMAXPS(others[1], second, second)
		admit(others[0])
	}
	VZEROUPPER()
	Store(first.AsX(), Return("first"))
	Store(second.AsX(), Return("second"))
}
