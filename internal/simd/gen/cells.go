package main

import . "streamcode/internal/simd/gen/vector"

const cellSide = 4

func cellKernels() {
	Kernel("cellGaps", "func(dst []Vec, a, b, c []uint8, stride int)", cellGaps)
	Kernel("cellColours", "func(blue, green, red []Vec, pix []uint8, stride int)", cellColours)
	Kernel("log2", "func(x []Vec, offset float32)", log2)
	Kernel("blur", "func(dst, a, b, c []Vec)", blur)
}

// sumCells adds up every four neighbouring bytes of four rows, and returns them as floats.
func sumCells(bytesOf func(row int) Value) Value {
	sum := AddPairsU8(bytesOf(0))
	for row := 1; row < cellSide; row++ {
		sum = AddI16(sum, AddPairsU8(bytesOf(row)))
	}
	return ToFloat(AddPairsI16(sum))
}

func cellGaps() {
	dst, a, b, c, rowOf := Base("dst"), Base("a"), Base("b"), Base("c"), Rows(Integer("stride"), cellSide)
	Repeat(Length("dst"), func() {
		Store(dst, sumCells(func(row int) Value {
			return GapU8(At(rowOf(a, row)), MeanU8(At(rowOf(b, row)), At(rowOf(c, row))))
		}))
		Advance(Size, dst, a, b, c)
	})
}

// cellColours sums one cell in each half of a vector, and transposes four such vectors.
func cellColours() {
	const cellBytes = 3 * cellSide
	channels, pix, rowOf := []Address{Base("blue"), Base("green"), Base("red")}, Base("pix"), Rows(Integer("stride"), cellSide)
	byChannel := Hold(Constant[uint8](0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11, None, None, None, None))
	Repeat(Length("blue"), func() {
		var cells [4]Value
		for i := range cells {
			cells[i] = sumCells(func(row int) Value {
				cell := rowOf(pix, row).Offset(i * cellBytes)
				return Lookup(LoadHalves(cell, cell.Offset(4*cellBytes)), byChannel)
			})
		}
		sums := transpose(cells)
		for i, channel := range channels {
			Store(channel, sums[i])
		}
		Advance(Size, channels...)
		Advance(8*cellBytes, pix)
	})
}

func log2() {
	const one = 1 << 23
	x, offset := Base("x"), Hold(Broadcast(Parameter("offset")))
	bias, fractionBits, unit := Hold(Constant[int32](127*one)), Hold(Constant[int32](one-1)), Hold(Float(1.0/one))
	Repeat(Length("x"), func() {
		bits := SubI32(Add(offset, At(x)), bias)
		fraction := Mul(ToFloat(And(bits, fractionBits)), unit)
		bend := Mul(fraction, polynomial(fraction, 0.4229, -0.5821, 0.1592))
		Store(x, Plus(bend, ToFloat(bits), unit))
		Advance(Size, x)
	})
}

func blur() {
	dst, a, b, c := Base("dst"), Base("a"), Base("b"), Base("c")
	quarter, half := Hold(Float(0.25)), Hold(Float(0.5))
	InGroups(Length("dst"), 2, func(n int) {
		for i := range n {
			Store(dst.Vec(i), Plus(Mul(Add(At(a.Vec(i)), At(c.Vec(i))), quarter), half, At(b.Vec(i))))
		}
		Advance(n*Size, dst, a, b, c)
	})
}
