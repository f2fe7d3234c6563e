package main

import . "streamcode/internal/simd/gen/vector"

const (
	side      = 32
	maskBytes = 2 * side
)

func planeKernels() {
	Kernel("loadGrey", "func(dst []int16, pix []uint8, stride int)", func() { loadRows(1, LoadU8AsI16) })
	Kernel("loadChannel", "func(dst []int16, pix []uint8, stride int, channel int16)", loadChannel)
	Kernel("halve", "func(dst, src []int16, side int)", func() {
		When(Integer("side"), side, func() { halve(2, 1) }, func() { halve(1, 2) })
	})
	WideKernel("sum", "func(run []int16) int32", func() { WidestFor(inBytes(Length("run"), 2), sum) })
	WideKernel("filter", "func(dst, a, b, c []int16, s *Stencil, mask *Mask)", func() { WidestFor(inBytes(Length("dst"), 2), filter) })
}

// loadRows fills a plane by load, which reads 16 pixels of so many bytes each.
func loadRows(pixelBytes int, load func(Address) Value) {
	dst, pix, stride := Base("dst"), Base("pix"), Integer("stride")
	Repeat(Literal(side), func() {
		Prefetch(pix.Offset(192)) // for the blocks to the right
		Store(dst, load(pix))
		Store(dst.Vec(1), load(pix.Offset(16*pixelBytes)))
		Advance(2*Size, dst)
		pix.MoveTo(pix.Index(stride, 1))
	})
}

// loadChannel picks eight pixels out of 24 bytes, by two overlapping loads.
func loadChannel() {
	channel := BroadcastI16(Parameter("channel"))
	early := Hold(AddI16(channel, asI16(0, 3, 6, 9, None, None, None, None)))
	late := Hold(AddI16(channel, asI16(None, None, None, None, 4, 7, 10, 13)))
	loadRows(3, func(m Address) Value {
		return Or(Lookup(LoadHalves(m, m.Offset(24)), early), Lookup(LoadHalves(m.Offset(8), m.Offset(32)), late))
	})
}

// halve makes one vector of four, from a plane whose rows have so many vectors.
func halve(rowVectors, shift int) {
	dst, src, factor := Base("dst"), Base("src"), Hold(Constant[int16](1<<(15-shift)))
	cells := func(top int) Value { return AddPairsI16(AddI16(At(src.Vec(top)), At(src.Vec(top+rowVectors)))) }
	Repeat(vectorsIn("dst", 2), func() {
		sums := SwapMiddle(PackI32(cells(0), cells(2/rowVectors)))
		Store(dst, MulFractionI16(sums, factor))
		Advance(Size, dst)
		Advance(4*Size, src)
	})
}

func sum() {
	run, totals := Base("run"), Zeros(2)
	InGroups(vectorsIn("run", 2), 4, func(n int) {
		for i := range n {
			totals[i%2].Set(AddI32(totals[i%2], AddPairsI16(At(run.Vec(i)))))
		}
		Advance(n*Size, run)
	})
	Store4(Result(0), fold(AddI32, AddI32(totals[0], totals[1])))
}

// filter has loops of their own for the common stencils.
func filter() {
	stencil := Pointer("s")
	dst, a, b, c, masks := Base("dst"), Base("a"), Base("b"), Base("c"), holdAll(Pointer("mask"), maskBytes/Size)
	second, third := Hold(BroadcastI16(stencil)), Hold(BroadcastI16(stencil.Offset(2)))
	offset := Hold(BroadcastI16(stencil.Offset(4)))

	type formula func(a, b, c Value) Value
	loop := func(f formula) {
		position := Literal(0)
		InGroups(vectorsIn("dst", 2), 4, func(n int) {
			for i := range n {
				at := func(run Address) Address { return run.Index(position, 1).Vec(i) }
				Store(at(dst), And(f(At(at(a)), At(at(b)), At(at(c))), masks[i%len(masks)]))
			}
			Increase(position, n*Size)
		})
	}
	run := func(f formula) func() {
		absolute := func(a, b, c Value) Value { return AbsI16(f(a, b, c)) }
		return func() { When(LoadInt(stencil.Offset(6), 1), 0, func() { loop(f) }, func() { loop(absolute) }) }
	}
	weighted := func(v, weight, run Value) Value { return AddI16(v, MulI16(weight, run)) }

	// The weights of b and c, read as one int32, choose among the loops.
	const sum, difference, secondDifference = 1, 0xffff, -2<<16 | 1
	general := run(func(a, b, c Value) Value { return weighted(weighted(AddI16(offset, a), second, b), third, c) })
	Switch(LoadInt(stencil, 4), map[int]func(){
		0:                run(func(a, _, _ Value) Value { return AddI16(offset, a) }),
		sum:              run(func(a, b, _ Value) Value { return AddI16(AddI16(offset, a), b) }),
		difference:       run(func(a, b, _ Value) Value { return SubI16(AddI16(offset, a), b) }),
		secondDifference: run(func(a, b, c Value) Value { return weighted(AddI16(AddI16(offset, a), b), third, c) }),
	}, general)
}
