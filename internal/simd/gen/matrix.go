package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func matrixKernels() {
	kernel("multiply", "func(dst, a, b []float32, rows, inner, vectors, dstStride, aRowStride, aColStride, bStride int, floor float32)", multiply)
	kernel("leaders", "func(rows []int32, leads, scores []float32, count, stride int)", leaders)
}

// floatBytes loads a parameter that counts float32 numbers, as bytes.
func floatBytes(name string) reg.Register {
	n := integer(name)
	SHLQ(operand.U8(2), n)
	return n
}

// multiply keeps a tile of dst, four rows of three vectors, in registers.
func multiply() {
	aRow, aCol, bRow := floatBytes("aRowStride"), floatBytes("aColStride"), floatBytes("bStride")
	column := GP64() // in bytes
	XORQ(column, column)
	inGroups(integer("vectors"), 3, func(width int) {
		dst, aRows := base("dst"), base("a")
		ADDQ(column, dst.Base)
		inGroups(integer("rows"), 4, func(height int) {
			sums, b := zeros(height*width), base("b")
			ADDQ(column, b.Base)
			pairs := []operand.Mem{{Base: clone(aRows.Base)}, {Base: GP64()}}
			LEAQ(aRows.Idx(aRow, 2), pairs[1].Base)
			repeat(integer("inner"), func() {
				factors := make([]reg.VecVirtual, width)
				for j := range factors {
					factors[j] = read(vec(b, j), vecBytes)
				}
				for i := range height {
					pair := pairs[i/2]
					entry := read([]operand.Mem{pair, pair.Idx(aRow, 1)}[i%2], 4)
					for j, factor := range factors {
						VFMADD231PS(entry, factor, sums[i*width+j])
					}
				}
				ADDQ(aCol, pairs[0].Base)
				ADDQ(aCol, pairs[1].Base)
				ADDQ(bRow, b.Base)
			})
			floor, dstRow := read(parameter("floor"), 4), floatBytes("dstStride")
			for i := range height {
				for j, sum := range sums[i*width:][:width] {
					VMAXPS(floor, sum, sum)
					VMOVUPS(sum, vec(dst, j))
				}
				ADDQ(dstRow, dst.Base)
			}
			LEAQ(aRows.Idx(aRow, 4), aRows.Base)
		})
		ADDQ(operand.U32(width*vecBytes), column)
	})
}

func leaders() {
	rows, leads, scores, stride, vectors := base("rows"), base("leads"), base("scores"), floatBytes("stride"), length("rows")
	SHRQ(operand.U8(3), vectors)
	repeat(vectors, func() {
		first, second := read(floats(-math.MaxFloat32), vecBytes), read(floats(-math.MaxFloat32), vecBytes)
		leader, row, next := zeros(1)[0], zeros(1)[0], operand.Mem{Base: clone(scores.Base)}
		repeat(integer("count"), func() {
			const greater = 0x1e
			v, better, lower := read(next, vecBytes), YMM(), YMM()
			VCMPPS(operand.U8(greater), first, v, better)
			VBLENDVPS(better, row, leader, leader)
			VMINPS(v, first, lower)
			VMAXPS(lower, second, second)
			VMAXPS(v, first, first)
			VPADDD(dwords(1), row, row)
			ADDQ(stride, next.Base)
		})
		VSUBPS(second, first, first)
		VMOVUPS(first, leads)
		VMOVDQU(leader, rows)
		advance(vecBytes, rows, leads, scores)
	})
}
