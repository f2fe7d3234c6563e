package vector

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// forAVX512 is set while WideKernel describes its third version.
var forAVX512 bool

// WideKernel is Kernel, for a body that uses [Widest]. It also defines name+"AVX512".
func WideKernel(name, goSignature string, body func()) {
	Kernel(name, goSignature, body)
	if !onARM() {
		forAVX512 = true
		define(name+"AVX512", goSignature, body)
		forAVX512 = false
	}
}

// Widest runs body as a scope, in which AVX-512 has 32 vectors of 64 bytes. So body
// must suit any [Size], and use no value from outside. Shuffles across the halves
// need [Narrow] first, and AVX-512 lacks AddNeighbours.
func Widest(body func()) {
	flush()
	if forAVX512 {
		Size, Registers = 2*NarrowSize, maxRegisters
	}
	Scope(body)
	Size, Registers = NarrowSize, narrowRegisters
}

// WidestFor is [Widest] if so many bytes fill whole vectors there, and otherwise
// [Scope]. It uses bytes up.
func WidestFor(bytes Int, body func()) {
	if !forAVX512 {
		Scope(body)
		return
	}
	When(keepBits(bytes, NarrowSize), 0, func() { Widest(body) }, body)
}

// InWidestGroups is [InGroups] over count vectors of 32 bytes. As many as fit are taken in Widest.
func InWidestGroups(count Int, most int, body func(vectors int)) {
	if !forAVX512 {
		InGroups(count, most, body)
		return
	}
	Widest(func() { InGroups(Shift(Clone(count), -1), most, body) })
	UpTo(keepBits(count, 1), 1, body)
}

func keepBits(x Int, mask int) Int {
	queue(func() { build.ANDQ(operand.U8(mask), x) })
	return x
}

func isWide() bool { return Size > NarrowSize }

// Narrow combines the halves of a wide vector in its first 32 bytes. It leaves another as it is.
func Narrow(combine func(a, b Value) Value, v Value) Value {
	if !isWide() {
		return v
	}
	upper := &operation{avo: func(a, d operand.Op) { build.VEXTRACTF64X4(operand.U8(1), a, first32(d)) }}
	return combine(v, upper.of(v))
}

func greaterI16(b, a, d operand.Op) {
	if !isWide() {
		build.VPCMPGTW(b, a, d)
		return
	}
	mask := build.K()
	build.VPCMPGTW(b, a, mask)
	build.VPMOVM2W(mask, d)
}

func highHalves(b, a, d operand.Op) {
	if isWide() {
		build.VSHUFF64X2(operand.U8(3), first32(b), first32(a), first32(d))
	} else {
		build.VPERM2I128(operand.U8(0x31), b, a, d)
	}
}
