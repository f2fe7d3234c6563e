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
	tinted := func(m Address, colour Value) Value {
		pixels := Load(m)
		kept := PackI16(MulFractionI16(Lookup(pixels, low), keep), MulFractionI16(Lookup(pixels, high), keep))
		return AddClampedU8(kept, colour)
	}

	// The last vector may overlap the one before, so it is read first and written last.
	// It ends with a whole pixel, as the third of a group does.
	length := Length("src")
	end, last := dst.Index(length, 1).Cursor(), Hold(tinted(src.Index(length, 1).Vec(-1), colours[2]))
	InGroups(vectorsIn("src", 1), len(colours), func(n int) {
		for i := range n {
			Store(dst.Vec(i), tinted(src.Vec(i), colours[i]))
		}
		Advance(n*Size, dst, src)
	})
	Store(end.Vec(-1), last)
}
