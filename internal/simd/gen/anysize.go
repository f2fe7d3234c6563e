package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sweep takes matrices of any size. Its counters are in bytes.
func sweep() {
	a, column, end, k := base("a"), base("column"), length("column"), GP64()
	SHLQ(operand.U8(5), end)
	upTo := func(i, limit reg.Register, body func()) {
		top := newLabel("next")
		XORQ(i, i)
		Label(top)
		body()
		ADDQ(operand.U8(vecBytes), i)
		CMPQ(i, limit)
		JL(operand.LabelRef(top))
	}
	pivotRow := clone(a.Base)
	// overPivot walks along row k of the triangle, and from the diagonal down column k.
	overPivot := func(visit func(entry, copied operand.Mem)) {
		entry, i := operand.Mem{Base: clone(pivotRow)}, GP64()
		upTo(i, end, func() {
			visit(entry, column.Idx(i, 1))
			down := GP64()
			XORQ(down, down)
			CMPQ(i, k)
			CMOVQGE(i, down)
			LEAQ(entry.Idx(down, 1).Offset(vecBytes), entry.Base)
		})
	}
	upTo(k, end, func() {
		overPivot(func(entry, copied operand.Mem) { VMOVUPS(read(entry, vecBytes), copied) })
		reciprocal, row, i := read(parameter("beta"), 4), operand.Mem{Base: clone(a.Base)}, GP64()
		VADDPS(column.Idx(k, 1), reciprocal, reciprocal)
		VDIVPS(reciprocal, read(floats(1), vecBytes), reciprocal)
		upTo(i, end, func() {
			factor, width, j := YMM(), GP64(), GP64()
			VMULPS(column.Idx(i, 1), reciprocal, factor)
			LEAQ(operand.Mem{Base: i, Disp: vecBytes}, width)
			upTo(j, width, func() {
				entry := read(row.Idx(j, 1), vecBytes)
				VFNMADD231PS(column.Idx(j, 1), factor, entry)
				VMOVUPS(entry, row.Idx(j, 1))
			})
			ADDQ(width, row.Base)
		})
		VMOVUPS(read(floats(-1), vecBytes), column.Idx(k, 1))
		overPivot(func(entry, copied operand.Mem) {
			scaled := YMM()
			VMULPS(copied, reciprocal, scaled)
			VMOVUPS(scaled, entry)
		})
		LEAQ(operand.Mem{Base: pivotRow, Index: k, Scale: 1, Disp: vecBytes}, pivotRow)
	})
}

// rotate works on both halves of a wide vector in each pass, so that the one need not wait for the other.
func rotate() {
	overPairs := func(visit func(half int, p, q operand.Mem)) {
		p, q := base("p"), base("q")
		repeat(length("p"), func() {
			for half := range 2 {
				visit(half, vec(p, half), vec(q, half))
			}
			advance(2*vecBytes, p, q)
		})
	}
	sums := [][]reg.VecVirtual{zeros(3), zeros(3)}
	overPairs(func(half int, p, q operand.Mem) {
		a, b := read(p, vecBytes), read(q, vecBytes)
		VFMADD231PD(a, a, sums[half][0])
		VFMADD231PD(b, b, sums[half][1])
		VFMADD231PD(a, b, sums[half][2])
	})
	var tan, cos [2]reg.VecVirtual
	for half, sum := range sums {
		pp, qq, pq := sum[0], sum[1], sum[2]
		of := func(op instruction, args ...operand.Op) reg.VecVirtual { // op's last argument comes first
			result := YMM()
			op(append(args, result)...)
			return result
		}
		cosines, squared := vec(pointer("cosines"), half), of(VMULPD, pq, pq)
		VMOVUPS(of(VADDPD, cosines, of(VDIVPD, of(VMULPD, pp, qq), squared)), cosines)
		gap := of(VMULPD, doubles(0.5), of(VSUBPD, pp, qq))
		radius := of(VSQRTPD, of(VADDPD, of(VMULPD, gap, gap), of(VADDPD, doubles(1e-300), squared)))
		signed := of(VORPD, radius, of(VANDPD, doubles(math.Copysign(0, -1)), gap))
		tan[half] = of(VDIVPD, of(VADDPD, gap, signed), pq)
		secant := of(VSQRTPD, of(VADDPD, doubles(1), of(VMULPD, tan[half], tan[half])))
		cos[half] = of(VDIVPD, secant, read(doubles(1), vecBytes))
	}
	overPairs(func(half int, p, q operand.Mem) {
		a, b := read(p, vecBytes), read(q, vecBytes)
		VFNMADD231PD(b, tan[half], a)
		VFMADD231PD(p, tan[half], b)
		VMULPD(cos[half], a, a)
		VMULPD(cos[half], b, b)
		VMOVUPS(a, p)
		VMOVUPS(b, q)
	})
}
