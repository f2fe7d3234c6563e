package main

import . "streamcode/internal/simd/gen/vector"

func sparseKernels() {
	const sparse, wide = "func(v, table []Vec, rows []int32, weights []float32)", "func(v, table []float64, stride int, weights []float64)"
	Kernel("mixRows", sparse, func() { chosenRows().mix(holdAll) })
	Kernel("addToRows", sparse, func() { chosenRows().addTo() })
	Kernel("mixWide", wide, func() { allRows().mix(func(_ Address, n int) []Value { return Zeros(n) }) })
	Kernel("addOuterWide", wide, func() { allRows().addTo() })
}

// A walk visits rows of a table, each with a weight.
type walk struct {
	vectors Int // in v
	plus    func(sum, a, weight Value) Value
	each    func(table Address, visit func(row Address, weight Value))
}

func chosenRows() walk {
	rowBytes := inBytes(Length("v"), Size)
	return walk{Length("v"), PlusScaled, func(table Address, visit func(Address, Value)) {
		rows, weights := Base("rows"), Base("weights")
		Repeat(Length("rows"), func() {
			visit(table.Index(Multiply(LoadInt(rows, 4), rowBytes), 1), Number(weights))
			Advance(4, rows, weights)
		})
	}}
}

func allRows() walk {
	stride := Integer("stride")
	return walk{vectorsIn("v", 8), PlusScaledF64, func(table Address, visit func(Address, Value)) {
		row, weights := table.Cursor(), Base("weights")
		Repeat(Length("weights"), func() {
			visit(row, NumberF64(weights))
			row.MoveTo(row.Index(stride, 8))
			Advance(8, weights)
		})
	}}
}

// mix adds the weighted rows to what start gives, and stores that in v. It holds
// up to eight vectors of v during each walk.
func (w walk) mix(start func(v Address, n int) []Value) {
	v, table := Base("v"), Base("table")
	InGroups(w.vectors, 8, func(n int) {
		sums := start(v, n)
		w.each(table, func(row Address, weight Value) {
			for i, sum := range sums {
				sum.Set(w.plus(sum, At(row.Vec(i)), weight))
			}
		})
		storeAll(v, sums)
		Advance(n*Size, v, table)
	})
}

// addTo adds v, weighted, to each row.
func (w walk) addTo() {
	v, table := Base("v"), Base("table")
	InGroups(w.vectors, 8, func(n int) {
		terms := holdAll(v, n)
		w.each(table, func(row Address, weight Value) {
			for i, term := range terms {
				Store(row.Vec(i), w.plus(At(row.Vec(i)), term, weight))
			}
		})
		Advance(n*Size, v, table)
	})
}
