package main

import . "streamcode/internal/simd/gen/vector"

func pixelKernels() {
	Kernel("expandLuma", "func(dst, src []uint8)", expandLuma)
	Kernel("greyFromBGR", "func(dst, src []uint8)", greyFromBGR)
}

// asI16 returns the indices by which Lookup widens eight bytes to int16.
func asI16(indices ...int16) Value {
	for i := range indices {
		indices[i] |= -None << 8
	}
	return Constant(indices...)
}

func expandLuma() {
	dst, src, black, gain := Base("dst"), Base("src"), Hold(Constant[uint8](16)), Hold(Constant[int16](5387))
	low, high := Hold(asI16(0, 1, 2, 3, 4, 5, 6, 7)), Hold(asI16(8, 9, 10, 11, 12, 13, 14, 15))
	Repeat(vectorsIn("dst", 1), func() {
		y := SubClampedU8(At(src), black)
		rise := PackI16(MulFractionI16(Lookup(y, low), gain), MulFractionI16(Lookup(y, high), gain))
		Store(dst, AddClampedU8(y, rise))
		Advance(Size, dst, src)
	})
}

// greyFromBGR takes four pixels to each half of a vector. So it reads four bytes past the last one.
func greyFromBGR() {
	dst, src := Base("dst"), Base("src")
	blueGreen, red := Hold(asI16(0, 1, 3, 4, 6, 7, 9, 10)), Hold(asI16(2, None, 5, None, 8, None, 11, None))
	blueGreenWeights, redWeight, half := Hold(Constant[int16](3735, 19235)), Hold(Constant[int16](9798)), Hold(Constant[int32](1<<14))
	Repeat(vectorsIn("dst", 1), func() {
		var grey [4]Value
		for i := range grey {
			pixels := LoadHalves(src.Offset(12*i), src.Offset(12*i+48))
			sum := AddI32(DotPairsI16(Lookup(pixels, blueGreen), blueGreenWeights), DotPairsI16(Lookup(pixels, red), redWeight))
			grey[i] = ShiftRightI32(AddI32(sum, half), 15)
		}
		Store(dst, PackI16(PackI32(grey[0], grey[1]), PackI32(grey[2], grey[3])))
		Advance(Size, dst)
		Advance(3*Size, src)
	})
}
