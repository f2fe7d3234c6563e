package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func gramKernels() {
	for n := 2; n <= maxUnrolled; n++ {
		kernel(fmt.Sprint("moments", n), "func(dst []int32, runs []int16, length int)", func() { moments(n) })
	}
	kernel("addGram8", "func(dst, rows []Vec, length int, scale *Vec)", addGram8)
}

// innerProducts takes n runs of so many bytes, end to end, and hands the product
// of each pair to done with its place in a packed matrix. In each pass over the
// runs, it works on as many rows of that matrix as the registers hold.
func innerProducts(first operand.Mem, bytes reg.Register, n int, multiplyAdd func(a, b, sum reg.VecVirtual), done func(place int, sum reg.VecVirtual)) {
	runs := []operand.Mem{first}
	for i := 1; i < n; i++ {
		runs = append(runs, operand.Mem{Base: GP64()})
		LEAQ(runs[i-1].Idx(bytes, 1), runs[i].Base)
	}
	place := func(i, j int) int { return i*(i+1)/2 + j }
	for from, to := 0, 0; from < n; from = to {
		const spare = 2 // registers, for a column and for a product
		for to < n && place(to+1, 0)-place(from, 0)+to+1-from+spare <= len(ymm) {
			to++
		}
		sums, position, top := zeros(place(to, 0)-place(from, 0)), GP64(), newLabel("runs")
		XORQ(position, position)
		Label(top)
		loaded := make([]reg.VecVirtual, to)
		for j := to - 1; j >= 0; j-- {
			loaded[j] = read(runs[j].Idx(position, 1), vecBytes)
			for i := max(j, from); i < to; i++ {
				multiplyAdd(loaded[i], loaded[j], sums[place(i, j)-place(from, 0)])
			}
		}
		ADDQ(operand.U8(vecBytes), position)
		CMPQ(position, bytes)
		JL(operand.LabelRef(top))
		for k, sum := range sums {
			done(place(from, 0)+k, sum)
		}
	}
}

// moments keeps each product's lanes on the stack, and adds up eight products at a time.
func moments(n int) {
	dst, bytes, count := base("dst"), integer("length"), n*(n+1)/2
	lanes := AllocLocal(count * vecBytes)
	ADDQ(bytes, bytes)
	innerProducts(base("runs"), bytes, n, func(a, b, sum reg.VecVirtual) {
		product := YMM()
		VPMADDWD(a, b, product)
		VPADDD(product, sum, sum)
	}, func(place int, sum reg.VecVirtual) { VMOVDQU(sum, vec(lanes, place)) })

	for first := 0; first < count; first += 8 {
		sums := make([]reg.VecVirtual, 8)
		for k := range sums {
			sums[k] = read(vec(lanes, min(first+k, count-1)), vecBytes)
		}
		VMOVDQU(sumLanes(sums, VPHADDD, VPADDD), vec(dst, first/8))
	}
}

// sumLanes returns the vector of the totals of eight others, which it overwrites.
func sumLanes(sums []reg.VecVirtual, addPairs func(a, b, sum operand.Op), add instruction) reg.VecVirtual {
	for _, gap := range []int{1, 2} {
		for k := 0; k < 8; k += 2 * gap {
			addPairs(sums[k+gap], sums[k], sums[k])
		}
	}
	VPERM2I128(operand.U8(0x20), sums[4], sums[0], sums[1])
	VPERM2I128(operand.U8(0x31), sums[4], sums[0], sums[0])
	add(sums[1], sums[0], sums[0])
	return sums[0]
}

func addGram8() {
	dst, bytes := base("dst"), integer("length")
	SHLQ(operand.U8(5), bytes)
	innerProducts(base("rows"), bytes, 8, func(a, b, sum reg.VecVirtual) { VFMADD231PS(a, b, sum) }, func(place int, sum reg.VecVirtual) {
		VFMADD213PS(vec(dst, place), read(pointer("scale"), vecBytes), sum)
		VMOVUPS(sum, vec(dst, place))
	})
}
