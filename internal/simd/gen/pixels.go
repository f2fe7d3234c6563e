package main

import (
	"slices"

	. "streamcode/internal/simd/gen/vector"
)

func pixelKernels() {
	Kernel("expandLuma", "func(dst, src []uint8)", expandLuma)
	Kernel("greyFromBGR", "func(dst, src []uint8)", greyFromBGR)
	Kernel("bgrFromGrey", "func(dst, src []uint8)", bgrFromGrey)
	Kernel("bgrFromYUV", "func(dst, luma, u, v []uint8, w *YUVWeights)", bgrFromYUV)
}

// farAhead is how many bytes early a kernel asks for a frame's pixels, which are seldom in the cache.
const farAhead = 4096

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
		Prefetch(src.Offset(farAhead))
		Prefetch(src.Offset(farAhead + 64))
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

func bgrFromGrey() {
	dst, src := Base("dst"), Base("src")
	var thrice []uint8
	for pixel := range uint8(16) {
		thrice = append(thrice, pixel, pixel, pixel)
	}
	Repeat(vectorsIn("src", 1), func() {
		grey := Load(src)
		storePixels(dst, func(third int) Value { return Lookup(grey, Constant(thrice[16*third:][:16]...)) })
		Advance(3*Size, dst)
		Advance(Size, src)
	})
}

// storePixels writes 32 BGR pixels. Each half of a vector holds a third of the 48 bytes of 16 pixels.
func storePixels(dst Address, bytesOf func(third int) Value) {
	for third := range 3 {
		bytes := bytesOf(third)
		StoreLow(dst.Offset(16*third), bytes)
		StoreHigh(dst.Offset(48+16*third), bytes)
	}
}

// bgrFromYUV works on the even pixels and the odd ones apart, as they share their colour.
func bgrFromYUV() {
	dst, luma, u, v, w := Base("dst"), Base("luma"), Base("u"), Base("v"), Pointer("w")
	field := func(i int) Value { return Hold(BroadcastI16(w.Offset(2 * i))) }
	black, lumaWeight, blueU, greenU, greenV, redV := field(0), field(1), field(2), field(3), field(4), field(5)
	eight, neutral := Hold(Constant[int16](8)), Hold(Constant[int16](128))
	centred := func(samples, zero Value) Value { return MulI16(SubI16(samples, zero), eight) } // 8·2¹³ = 2¹⁶
	Repeat(vectorsIn("luma", 1), func() {
		y := Load(luma)
		even := MulHighI16(centred(And(y, Constant[int16](0xff)), black), lumaWeight)
		odd := MulHighI16(centred(Lookup(y, asI16(1, 3, 5, 7, 9, 11, 13, 15)), black), lumaWeight)
		cb, cr := centred(LoadU8AsI16(u), neutral), centred(LoadU8AsI16(v), neutral)
		var channels [3]Value
		for c, tint := range []Value{MulHighI16(cb, blueU), AddI16(MulHighI16(cb, greenU), MulHighI16(cr, greenV)), MulHighI16(cr, redV)} {
			channels[c] = PackI16(AddI16(even, tint), AddI16(odd, tint))
		}
		storePixels(dst, func(third int) Value {
			pick := func(c int) Value { return Lookup(channels[c], interleaving(third, c)) }
			return Or(Or(pick(0), pick(1)), pick(2))
		})
		Advance(3*Size, dst)
		Advance(Size, luma)
		Advance(Size/2, u, v)
	})
}

// interleaving returns the indices that put a channel in its places in a third of the
// 48 bytes of 16 pixels. The channel holds its even pixels, and then the odd ones.
func interleaving(third, channel int) Value {
	indices := slices.Repeat([]uint8{None}, 48)
	for pixel := range 16 {
		indices[3*pixel+channel] = uint8(pixel/2 + pixel%2*8)
	}
	return Constant(indices[16*third:][:16]...)
}
