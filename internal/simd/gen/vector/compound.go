package vector

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The operations in this file are one instruction on one processor, and several on the other.

func onARM() bool {
	_, ok := target.(*neon)
	return ok
}

var dotPairsI16 = commutative(build.VPMADDWD, "")

// DotPairsI16 multiplies int16, and adds each two neighbouring products to an int32.
func DotPairsI16(a, b Value) Value {
	if onARM() {
		first, second := ordered(nil, "smull vD.4s, vA.4h, vB.4h"), ordered(nil, "smull2 vD.4s, vA.8h, vB.8h")
		return AddNeighboursI32(first(a, b), second(a, b))
	}
	return dotPairsI16(a, b)
}

// PlusProductsI16 multiplies int16, and adds each product to some int32 of sum.
func PlusProductsI16(sum, a, b Value) Value {
	if onARM() {
		return fused(nil, nil, "smlal vD.4s, vA.4h, vB.4h; smlal2 vD.4s, vA.8h, vB.8h")(sum, a, b)
	}
	if isWide() {
		return (&operation{avo: build.VPDPWSSD, accumulates: true}).of(sum, a, b)
	}
	return AddI32(sum, dotPairsI16(a, b))
}

// AddPairsI16 adds each two neighbouring int16 to an int32.
func AddPairsI16(a Value) Value {
	if onARM() {
		return unary(nil, "saddlp vD.4s, vA.8h")(a)
	}
	return dotPairsI16(Constant[int16](1), a)
}

// AddPairsU8 adds each two neighbouring bytes to an int16.
func AddPairsU8(a Value) Value {
	if onARM() {
		return unary(nil, "uaddlp vD.8h, vA.16b")(a)
	}
	return ordered(build.VPMADDUBSW, "")(a, Constant[uint8](1))
}

// GapU8 is |a − b| for bytes.
func GapU8(a, b Value) Value {
	if onARM() {
		return commutative(nil, "uabd.16b")(a, b)
	}
	return Or(SubClampedU8(a, b), SubClampedU8(b, a))
}

// CountBits counts the ones in each byte.
func CountBits(a Value) Value {
	if onARM() || forAVX512 {
		return unary(build.VPOPCNTB, "cnt.16b")(a)
	}
	nibble, ones := Constant[uint8](15), Constant[uint8](0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4)
	return AddU8(Lookup(ones, And(nibble, ShiftRightI32(a, 4))), Lookup(ones, And(nibble, a)))
}

// TotalBytes sets the k-th int32 of each half to the sum of the bytes in that
// half of v[k]. The bytes must be below 64.
func TotalBytes(v [4]Value) Value {
	if onARM() {
		addNeighbours := ordered(nil, "addp.16b")
		return AddPairsI16(AddPairsU8(addNeighbours(addNeighbours(v[0], v[1]), addNeighbours(v[2], v[3]))))
	}
	for k := range v {
		v[k] = commutative(build.VPSADBW, "")(v[k], Constant[uint8](0)) // sums of eight
	}
	return AddPairsI16(PackI32(PackI32(v[0], v[1]), PackI32(v[2], v[3])))
}

// A Pair holds two vectors of eight float32, arranged so that one load from memory brings
// a factor for each. NEON leaves them apart, AVX2 interleaves their lanes, and AVX-512 does so in one register.
type Pair []Value

// ZeroPair returns a held pair of zeros.
func ZeroPair() Pair { return Zeros(2 * NarrowSize / Size) }

// LoadPair reads the first n vectors of a pair, and leaves the rest zero.
func LoadPair(m Address, n int) Pair {
	if isWide() {
		both := At(m)
		if n == 1 {
			both = loader(func(m, d operand.Op) { build.VMOVUPS(m, first32(d)) }, "")(m)
		}
		return Pair{permute(Constant[int32](0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15), both)}
	}
	a, b := At(m), At(m.Vec(1))
	if n == 1 {
		b = Float(0)
	}
	if onARM() {
		return Pair{a, b}
	}
	return Pair{ZipLow(a, b), ZipHigh(a, b)}
}

var permute = ordered(build.VPERMPS, "")

// AddScaled adds x to the held pair p, each of its vectors times one of the two
// float32 in factors. Those come from NumberF64, or from Number if x's second vector is zero.
func (p Pair) AddScaled(x Pair, factors Value) {
	p[0].Set(PlusScaled(p[0], x[0], factors))
	if !isWide() {
		p[1].Set(plusScaledBySecond(p[1], x[1], factors))
	}
}

var plusScaledBySecond = fused(build.VFMADD231PS, build.VFMADD213PS, "fmla vD.4s, vA.4s, vB0.s[1]")

// Sum returns the sum of p's two vectors.
func (p Pair) Sum() Value {
	switch {
	case onARM():
		return Add(p[0], p[1])
	case isWide():
		return Narrow(Add, permute(Constant[int32](0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15), p[0]))
	}
	return AddNeighbours(p[0], p[1])
}
