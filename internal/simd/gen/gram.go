package main

import (
	"fmt"

	. "streamcode/internal/simd/gen/vector"
)

func gramKernels() {
	for n := 2; n <= maxUnrolled; n++ {
		WideKernel(fmt.Sprint("moments", n), "func(dst []int32, runs []int16, length int)", func() { moments(n) })
	}
	Kernel("addGram8", "func(dst, rows []Vec, length int, scale *Vec)", addGram8)
}

// packedIndex returns the place of entry (i, j) in a lower triangle that lies row by row.
func packedIndex(i, j int) int { return i*(i+1)/2 + j }

// innerProducts takes n runs of so many vectors, end to end, and hands the product
// of each pair to done with its place in a packed matrix. In each pass over the
// runs, it works on as many rows of that matrix as the registers hold.
func innerProducts(first Address, vectors Int, n int, plus func(sum, a, b Value) Value, done func(place int, sum Value)) {
	const spare = 2 // registers, for a column and for a product
	runOf := Rows(inBytes(Clone(vectors), Size), n)
	for from, to := 0, 0; from < n; from = to {
		start := packedIndex(from, 0)
		for to < n && packedIndex(to+1, 0)-start+to+1-from+spare <= Registers {
			to++
		}
		Scope(func() {
			sums, runs := Zeros(packedIndex(to, 0)-start), first.Cursor()
			Repeat(Clone(vectors), func() {
				loaded := make([]Value, to)
				for j := to - 1; j >= 0; j-- {
					loaded[j] = Load(runOf(runs, j))
					for i := max(j, from); i < to; i++ {
						sum := sums[packedIndex(i, j)-start]
						sum.Set(plus(sum, loaded[i], loaded[j]))
					}
				}
				Advance(Size, runs)
			})
			for k, sum := range sums {
				done(start+k, sum)
			}
		})
	}
}

// moments keeps each product's lanes on the stack, and adds up eight products at a time.
func moments(n int) {
	count := packedIndex(n, 0)
	dst, lanes := Base("dst"), Local(count)
	WidestFor(inBytes(Integer("length"), 2), func() {
		innerProducts(Base("runs"), inVectors(Integer("length"), 2), n, PlusProductsI16, func(place int, sum Value) {
			Store32(lanes.Offset(place*NarrowSize), Narrow(AddI32, sum))
		})
	})
	product := func(k int) Value { return At(lanes.Vec(min(k, count-1))) }
	fourFrom := func(k int) Value { // each half has the totals of its own lanes
		return AddNeighboursI32(AddNeighboursI32(product(k), product(k+1)), AddNeighboursI32(product(k+2), product(k+3)))
	}
	for k := 0; k < count; k += 8 {
		a, b := fourFrom(k), fourFrom(k+4)
		Store(dst.Vec(k/8), AddI32(LowHalves(a, b), HighHalves(a, b)))
	}
}

func addGram8() {
	dst, scale := Base("dst"), At(Pointer("scale"))
	innerProducts(Base("rows"), Integer("length"), 8, Plus, func(place int, sum Value) {
		Store(dst.Vec(place), Plus(At(dst.Vec(place)), scale, sum))
	})
}
