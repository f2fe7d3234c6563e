package vector

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Arithmetic on eight float32. Plus is sum + a·b and Minus is sum − a·b, rounded
// once. PlusScaled is Plus for a b that comes from Number. A comparison sets all
// bits of the lanes where it holds. Min and Max of a NaN differ between processors.
var (
	Add        = commutative(build.VADDPS, "fadd.4s")
	Sub        = ordered(build.VSUBPS, "fsub.4s")
	Mul        = commutative(build.VMULPS, "fmul.4s")
	Div        = ordered(build.VDIVPS, "fdiv.4s")
	Sqrt       = unary(build.VSQRTPS, "fsqrt.4s")
	Min        = ordered(build.VMINPS, "fmin.4s")
	Max        = ordered(build.VMAXPS, "fmax.4s")
	Greater    = ordered(with(0x1e, build.VCMPPS), "fcmgt.4s")
	Plus       = fused(build.VFMADD231PS, build.VFMADD213PS, "fmla.4s")
	Minus      = fused(build.VFNMADD231PS, build.VFNMADD213PS, "fmls.4s")
	PlusScaled = fused(build.VFMADD231PS, build.VFMADD213PS, "fmla vD.4s, vA.4s, vB0.s[0]")
)

// The same on four float64.
var (
	AddF64        = commutative(build.VADDPD, "fadd.2d")
	SubF64        = ordered(build.VSUBPD, "fsub.2d")
	MulF64        = commutative(build.VMULPD, "fmul.2d")
	DivF64        = ordered(build.VDIVPD, "fdiv.2d")
	SqrtF64       = unary(build.VSQRTPD, "fsqrt.2d")
	PlusF64       = fused(build.VFMADD231PD, build.VFMADD213PD, "fmla.2d")
	MinusF64      = fused(build.VFNMADD231PD, build.VFNMADD213PD, "fmls.2d")
	PlusScaledF64 = fused(build.VFMADD231PD, build.VFMADD213PD, "fmla vD.2d, vA.2d, vB0.d[0]")
)

// Arithmetic on integers. Means round up. MulHighI16 is a·b/2¹⁶, rounded down, and
// MulFractionI16 is a·b/2¹⁵, rounded. Neither takes two factors of −2¹⁵.
var (
	AddI32         = commutative(build.VPADDD, "add.4s")
	SubI32         = ordered(build.VPSUBD, "sub.4s")
	MinI32         = commutative(build.VPMINSD, "smin.4s")
	MaxI32         = commutative(build.VPMAXSD, "smax.4s")
	GreaterI32     = ordered(build.VPCMPGTD, "cmgt.4s")
	AddI16         = commutative(build.VPADDW, "add.8h")
	SubI16         = ordered(build.VPSUBW, "sub.8h")
	MulI16         = commutative(build.VPMULLW, "mul.8h")
	MulHighI16     = commutative(build.VPMULHW, "sqdmulh vD.8h, vA.8h, vB.8h; sshr vD.8h, vD.8h, #1")
	MulFractionI16 = commutative(build.VPMULHRSW, "sqrdmulh.8h")
	AbsI16         = unary(build.VPABSW, "abs.8h")
	GreaterI16     = ordered(greaterI16, "cmgt.8h")
	MeanU16        = commutative(build.VPAVGW, "urhadd.8h")
	AddU8          = commutative(build.VPADDB, "add.16b")
	AddClampedU8   = commutative(build.VPADDUSB, "uqadd.16b")
	SubClampedU8   = ordered(build.VPSUBUSB, "uqsub.16b")
	MeanU8         = commutative(build.VPAVGB, "urhadd.16b")
)

// ShiftRightI32 divides by 2 to the power of bits, and rounds down.
func ShiftRightI32(a Value, bits int) Value {
	op := &operation{avo: with(bits, build.VPSRAD), neon: fmt.Sprint("sshr vD.4s, vA.4s, #", bits)}
	return op.of(a)
}

// Logic. NotAnd is ^a & b.
var (
	And    = commutative(build.VANDPS, "and.16b")
	Or     = commutative(build.VORPS, "orr.16b")
	Xor    = commutative(build.VXORPS, "eor.16b")
	NotAnd = ordered(build.VANDNPS, "bic vD.16b, vB.16b, vA.16b")
)

// Conversions. Round takes ties to even, and NarrowF64 fills only the low half.
var (
	ToFloat   = unary(build.VCVTDQ2PS, "scvtf.4s")
	Round     = unary(build.VCVTPS2DQ, "fcvtns.4s")
	NarrowF64 = unary(func(a, d operand.Op) { build.VCVTPD2PSY(a, low(d)) }, "fcvtn vD0.2s, vA0.2d; fcvtn2 vD0.4s, vA1.2d")
)

// None is the index for which Lookup gives zero. So does any greater one.
const None = 0x80

// Shuffles, which treat each half of 16 bytes apart. Lanes have 32 bits unless named.
var (
	Lookup           = ordered(build.VPSHUFB, "tbl vD.16b, {vA.16b}, vB.16b")                 // the bytes a[b₀], a[b₁], …
	ZipLow           = ordered(build.VUNPCKLPS, "zip1.4s")                                    // a₀ b₀ a₁ b₁
	ZipHigh          = ordered(build.VUNPCKHPS, "zip2.4s")                                    // a₂ b₂ a₃ b₃
	Evens            = ordered(with(0x88, build.VSHUFPS), "uzp1.4s")                          // a₀ a₂ b₀ b₂
	Odds             = ordered(with(0xdd, build.VSHUFPS), "uzp2.4s")                          // a₁ a₃ b₁ b₃
	AddNeighbours    = ordered(build.VHADDPS, "faddp.4s")                                     // Evens + Odds
	AddNeighboursI32 = ordered(build.VPHADDD, "addp.4s")                                      // the same for integers
	PackI32          = ordered(build.VPACKSSDW, "sqxtn vD.4h, vA.4s; sqxtn2 vD.8h, vB.4s")    // a, b, clamped to int16
	PackI16          = ordered(build.VPACKUSWB, "sqxtun vD.8b, vA.8h; sqxtun2 vD.16b, vB.8h") // a, b, clamped to uint8
)

// Shuffles across the halves. SwapMiddle exchanges the second and third quarters.
var (
	LowHalves  = ordered(with(0x20, build.VPERM2I128), "mov vD0.16b, vA0.16b; mov vD1.16b, vB0.16b")
	HighHalves = ordered(highHalves, "mov vD0.16b, vA1.16b; mov vD1.16b, vB1.16b")
	SwapMiddle = unary(with(0xd8, build.VPERMQ), "zip1 vD0.2d, vA0.2d, vA1.2d; zip2 vD1.2d, vA0.2d, vA1.2d")
)

// Loads. A Broadcast reads one number into every lane. A Number is cheaper, but
// serves only as the last argument of PlusScaled.
var (
	Load         = loadVector.load
	Broadcast    = loader(build.VBROADCASTSS, "ldr sD0, [M]; dup vD1.4s, vD0.s[0]; dup vD0.4s, vD0.s[0]")
	BroadcastI16 = loader(build.VPBROADCASTW, "ldr hD0, [M]; dup vD1.8h, vD0.h[0]; dup vD0.8h, vD0.h[0]")
	Number       = loader(build.VBROADCASTSS, "ldr sD0, [M]")
	NumberF64    = loader(build.VBROADCASTSD, "ldr dD0, [M]")
	LoadU8AsI16  = loader(build.VPMOVZXBW, "ldr qD0, [M]; uxtl2 vD1.8h, vD0.16b; uxtl vD0.8h, vD0.8b")
	LoadU8AsI32  = loader(build.VPMOVZXBD, "ldr dD0, [M]; uxtl vD0.8h, vD0.8b; uxtl2 vD1.4s, vD0.8h; uxtl vD0.4s, vD0.4h")
	LoadAsF64    = loader(build.VCVTPS2PD, "ldr qD0, [M]; fcvtl2 vD1.2d, vD0.4s; fcvtl vD0.2d, vD0.2s")
)

// Stores: of a vector, of either half, and of its first 32, 8 or 4 bytes.
var (
	Store     = storeVector.store
	Store32   = storer(func(a, m operand.Op) { build.VMOVUPS(first32(a), m) }, storeVector.neon)
	StoreLow  = storer(func(a, m operand.Op) { build.VMOVUPS(low(a), m) }, "str qA0, [M]")
	StoreHigh = storer(with(1, build.VEXTRACTF128), "str qA1, [M]")
	Store8    = storer(func(a, m operand.Op) { build.VMOVQ(low(a), m) }, "str dA0, [M]")
	Store4    = storer(func(a, m operand.Op) { build.VMOVSS(low(a), m) }, "str sA0, [M]")
)

var (
	loadVector  = &operation{avo: build.VMOVUPS, neon: "ldp qD0, qD1, [M]"}
	storeVector = &operation{avo: build.VMOVUPS, neon: "stp qA0, qA1, [M]"}
	move        = &operation{avo: build.VMOVUPS, neon: "mov vD.16b, vA.16b"}
	zero        = &operation{avo: func(d operand.Op) { build.VXORPS(d, d, d) }, neon: "movi vD.2d, #0"}
	loadLow     = &operation{avo: func(m, d operand.Op) { build.VMOVUPS(m, low(d)) }, neon: "ldr qD0, [M]"}
	loadHigh    = &operation{avo: func(m, d operand.Op) { build.VINSERTF128(operand.U8(1), m, d, d) }, neon: "ldr qD1, [M]", accumulates: true}
	prefetch    = &operation{avo: build.PREFETCHT0, neon: "prfm pldl1keep, [M]"}
)

// LoadHalves reads 16 bytes from each address.
func LoadHalves(first, second Address) Value {
	return loadHigh.record(&second.mem, newValue(), loadLow.load(first))
}

// Prefetch asks for m to be brought into the cache.
func Prefetch(m Address) { prefetch.record(&m.mem, nil) }
