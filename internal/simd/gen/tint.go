package main

import . "streamcode/internal/simd/gen/vector"

func tintKernels() {
	Kernel("tint", "func(dst, src []uint8, keep int16, colour uint32)", tint)
}

// tint takes three vectors at a time, after which the channels are in the same places again.
func tint() {
	dst, src, keep, colour := Base("dst"), Base("src"), Hold(BroadcastI16(Parameter("keep"))), Broadcast(Parameter("colour"))
	var colours [3]Value
	for i := range colours {
		channels := make([]uint8, Size)
		for k := range channels {
			channels[k] = uint8((i*Size + k) % 3)
		}
		colours[i] = Hold(Lookup(colour, Constant(channels...)))
	}
	low, high := Hold(asI16(0, 1, 2, 3, 4, 5, 6, 7)), Hold(asI16(8, 9, 10, 11, 12, 13, 14, 15))
	InGroups(vectorsIn("src", 1), len(colours), func(n int) {
		for i := range n {
			pixels := Load(src.Vec(i))
			kept := PackI16(MulFractionI16(Lookup(pixels, low), keep), MulFractionI16(Lookup(pixels, high), keep))
			Store(dst.Vec(i), AddClampedU8(kept, colours[i]))
		}
		Advance(n*Size, dst, src)
	})
}
