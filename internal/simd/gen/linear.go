package main

import . "streamcode/internal/simd/gen/vector"

func linearKernels() {
	WideKernel("project", "func(dst []Vec, rows []float32, stride int, x []Vec)", func() { Widest(project) })
	Kernel("dots", "func(dst, rows []Vec, stride int, x []Vec)", func() { dots(Size, Load, Plus) })
	Kernel("dotsWith", "func(dst, rows []Vec, stride int, x []float32)", func() { dots(4, Number, PlusScaled) })
	Kernel("combine", "func(dst []Vec, alpha *Vec, a []Vec, beta *Vec, b []Vec)", combine)
	Kernel("gather", "func(dst []Vec, src []float32, starts [8]int32)", gather)
	Kernel("scatter", "func(dst []float32, src []Vec)", scatter)
}

// project reads two entries of a row at once, as loads would limit it otherwise.
// So it sums the even and the odd columns apart.
func project() {
	most := min(6*Size/NarrowSize, 8) // rows at a time
	dst, rows, rowOf := Base("dst"), Base("rows"), Rows(inBytes(Integer("stride"), 4), most+1)
	InGroups(Length("dst"), most, func(n int) {
		sums, entries, x := make([]Pair, n), rows.Cursor(), Base("x")
		for i := range sums {
			sums[i] = ZeroPair()
		}
		InGroups(Length("x"), 2, func(columns int) {
			pair, read := LoadPair(x, columns), NumberF64
			if columns == 1 {
				read = Number
			}
			for i, sum := range sums {
				sum.AddScaled(pair, read(rowOf(entries, i)))
			}
			Advance(2*NarrowSize, x)
			Advance(8, entries)
		})
		for i, sum := range sums {
			Store32(dst.Offset(i*NarrowSize), sum.Sum())
		}
		Advance(n*NarrowSize, dst)
		rows.MoveTo(rowOf(rows, n))
	})
}

// dots takes up to eight rows at a time. The entries of x are numbers or vectors, as their size says.
func dots(xBytes int, read func(Address) Value, plus func(sum, a, b Value) Value) {
	dst, rows, stride := Base("dst"), Base("rows"), inBytes(Integer("stride"), Size)
	InGroups(Length("dst"), 8, func(n int) {
		sums, entries, rowOf, x := Zeros(n), rows.Cursor(), Rows(stride, n), Base("x")
		Repeat(Length("x"), func() {
			factor := read(x)
			for i, sum := range sums {
				sum.Set(plus(sum, Load(rowOf(entries, i)), factor))
			}
			Advance(xBytes, x)
			Advance(Size, entries)
		})
		storeAll(dst, sums)
		Advance(n*Size, dst)
		rows.MoveTo(rows.Index(stride, 8))
	})
}

func combine() {
	dst, a, b := Base("dst"), Base("a"), Base("b")
	alpha, beta := Hold(At(Pointer("alpha"))), Hold(At(Pointer("beta")))
	InGroups(Length("dst"), 4, func(n int) {
		for i := range n {
			Store(dst.Vec(i), Plus(Mul(alpha, At(a.Vec(i))), beta, At(b.Vec(i))))
		}
		Advance(n*Size, dst, a, b)
	})
}

func gather() {
	lanes, src := Base("dst"), Base("src")
	var rows [8]Address
	for i := range rows {
		rows[i] = src.Index(LoadInt(Element("starts", i), 4), 4)
	}
	overTiles(lanes, src, Length("dst"), func() {
		var pairs [4]Value
		for i := range pairs {
			pairs[i] = LoadHalves(rows[i], rows[i+4])
		}
		columns := transpose(pairs)
		storeAll(lanes, columns[:])
	})
}

func scatter() {
	dst, lanes, rowOf := Base("dst"), Base("src"), Rows(inBytes(Length("src"), 4), 8)
	overTiles(lanes, dst, Length("src"), func() {
		for i, pair := range transpose([4]Value{At(lanes), At(lanes.Vec(1)), At(lanes.Vec(2)), At(lanes.Vec(3))}) {
			StoreLow(rowOf(dst, i), pair)
			StoreHigh(rowOf(dst, i+4), pair)
		}
	})
}

// overTiles moves along vectors and rows by four at a time. The last tile
// overlaps the one before it.
func overTiles(lanes, rows Address, count Int, tile func()) {
	move := func(by int) {
		Advance(by*Size, lanes)
		Advance(by*4, rows)
	}
	InGroups(count, 4, func(n int) {
		if n < 4 {
			move(n - 4)
		}
		tile()
		move(4)
	})
}
