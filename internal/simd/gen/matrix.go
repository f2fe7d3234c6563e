package main

import . "streamcode/internal/simd/gen/vector"

func matrixKernels() {
	WideKernel("multiply", "func(dst, a, b []float32, rows, inner, vectors, dstStride, aRowStride, aColStride, bStride int, floor float32)", multiply)
	Kernel("leaders", "func(rows []int32, leads, scores []float32, count, stride int)", leaders)
}

// multiply keeps a tile of dst, four rows of three vectors, in registers.
func multiply() {
	aRow, aCol, bRow := inBytes(Integer("aRowStride"), 4), Integer("aColStride"), Integer("bStride")
	rowOf, column := Rows(aRow, 4), Literal(0) // in bytes
	InWidestGroups(Integer("vectors"), 3, func(width int) {
		dst, aRows := Base("dst"), Base("a")
		dst.MoveTo(dst.Index(column, 1))
		InGroups(Integer("rows"), 4, func(height int) {
			sums, a, b := Zeros(height*width), aRows.Cursor(), Base("b")
			b.MoveTo(b.Index(column, 1))
			Repeat(Integer("inner"), func() {
				factors := make([]Value, width)
				for j := range factors {
					factors[j] = Load(b.Vec(j))
				}
				for i := range height {
					entry := Number(rowOf(a, i))
					for j, sum := range sums[i*width:][:width] {
						sum.Set(PlusScaled(sum, factors[j], entry))
					}
				}
				a.MoveTo(a.Index(aCol, 4))
				b.MoveTo(b.Index(bRow, 4))
			})
			floor, dstRow := Broadcast(Parameter("floor")), Integer("dstStride")
			for i := range height {
				for j, sum := range sums[i*width:][:width] {
					Store(dst.Vec(j), Max(sum, floor))
				}
				dst.MoveTo(dst.Index(dstRow, 4))
			}
			aRows.MoveTo(aRows.Index(aRow, 4))
		})
		Increase(column, width*Size)
	})
}

// leaders relies on rising row numbers: the last row to take the lead has the highest.
func leaders() {
	rows, leads, scores, stride := Base("rows"), Base("leads"), Base("scores"), Integer("stride")
	one := Hold(Constant[int32](1))
	Repeat(vectorsIn("rows", 4), func() {
		best, leader, row, next := newPodium(), Zeros(1)[0], Zeros(1)[0], scores.Cursor()
		Repeat(Integer("count"), func() {
			v := Load(next)
			leader.Set(MaxI32(leader, And(row, Greater(v, best.first))))
			best.admit(v)
			row.Set(AddI32(row, one))
			next.MoveTo(next.Index(stride, 4))
		})
		Store(leads, Sub(best.first, best.second))
		Store(rows, leader)
		Advance(Size, rows, leads, scores)
	})
}
