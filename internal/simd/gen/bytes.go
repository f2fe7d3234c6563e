package main

import . "streamcode/internal/simd/gen/vector"

func byteKernels() {
	Kernel("addBytes", "func(sums []float32, src []uint8, weight float32)", addBytes)
	Kernel("roundToBytes", "func(dst []uint8, src []float32)", roundToBytes)
	Kernel("resample", "func(dst, src []Vec, channels int, firsts []int32, shares []float32, taps int)", func() {
		When(Integer("channels"), 1, func() { resample(1) }, func() { resample(3) })
	})
}

func addBytes() {
	sums, src, weight := Base("sums"), Base("src"), Hold(Broadcast(Parameter("weight")))
	InGroups(vectorsIn("sums", 4), 2, func(n int) {
		for i := range n {
			Store(sums.Vec(i), Plus(At(sums.Vec(i)), weight, ToFloat(LoadU8AsI32(src.Offset(8*i)))))
		}
		Advance(8*n, src)
		Advance(n*Size, sums)
	})
}

func roundToBytes() {
	dst, src := Base("dst"), Base("src")
	Repeat(vectorsIn("src", 4), func() {
		x := Round(At(src))
		x = PackI32(x, HighHalves(x, x))
		Store8(dst, PackI16(x, x))
		Advance(8, dst)
		Advance(Size, src)
	})
}

func resample(channels int) {
	dst, src, firsts, shares := Base("dst"), Base("src"), Base("firsts"), Base("shares")
	pixelBytes := Literal(channels * Size)
	Repeat(Length("firsts"), func() {
		sums, pixel := Zeros(channels), src.Index(Multiply(LoadInt(firsts, 4), pixelBytes), 1).Cursor()
		Repeat(Integer("taps"), func() {
			share := Number(shares)
			for c, sum := range sums {
				sum.Set(PlusScaled(sum, At(pixel.Vec(c)), share))
			}
			Advance(channels*Size, pixel)
			Advance(4, shares)
		})
		storeAll(dst, sums)
		Advance(channels*Size, dst)
		Advance(4, firsts)
	})
}
