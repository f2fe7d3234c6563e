// Gen writes package simd's AVX2 kernels and its table of logarithm
// approximations. Each kernel mirrors the plain-Go twin of the same name, where
// its contract is documented.
package main

import (
	"go/token"
	"go/types"
	"log"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vecBytes    = 32
	maxUnrolled = 8 // the largest matrix with kernels of its own
)

func main() {
	// Kernels reach package simd's types through pointers only, so avo needs
	// no more than their names.
	for _, name := range []string{"Vec", "wide", "Ints", "Split", "Mask", "Bits", "Arcs", "Stencil", "relation", "shift"} {
		named := types.NewTypeName(token.NoPos, nil, name, nil)
		types.NewNamed(named, types.NewStruct(nil, nil), nil)
		types.Universe.Insert(named)
	}
	ConstraintExpr("amd64,!purego")
	linearKernels()
	sparseKernels()
	selectKernels()
	spdKernels()
	elementwiseKernels()
	pixelKernels()
	byteKernels()
	planeKernels()
	featureKernels()
	gramKernels()
	bitKernels()
	matrixKernels()
	cellKernels()
	runKernels()
	Generate()
	if err := writeLogTable("../logtable_gen.go"); err != nil {
		log.Fatal(err)
	}
}

// kernel declares the function name+"AVX2".
func kernel(name, signature string, body func()) {
	TEXT(name+"AVX2", 0, signature)
	Pragma("noescape")
	body()
	VZEROUPPER()
	RET()
}

// base loads the address of a slice parameter's first element.
func base(name string) operand.Mem { return operand.Mem{Base: Load(Param(name).Base(), GP64())} }

// pointer loads a pointer parameter.
func pointer(name string) operand.Mem { return operand.Mem{Base: integer(name)} }

// length loads the length of a slice parameter.
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// integer loads a word-sized parameter.
func integer(name string) reg.Register { return Load(Param(name), GP64()) }

// parameter addresses a parameter. avo would load a float32 by an SSE
// instruction, which is slow among AVX ones.
func parameter(name string) operand.Mem {
	resolved, err := Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return resolved.Addr
}

// vec addresses the i-th vector after m.
func vec(m operand.Mem, i int) operand.Mem { return m.Offset(i * vecBytes) }

// advance moves addresses on by a number of bytes.
func advance(bytes int, addresses ...operand.Mem) {
	for _, m := range addresses {
		ADDQ(operand.U32(bytes), m.Base)
	}
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// zeros returns n cleared vector registers.
func zeros(n int) []reg.VecVirtual {
	rs := make([]reg.VecVirtual, n)
	for i := range rs {
		rs[i] = YMM()
		VPXOR(rs[i], rs[i], rs[i])
	}
	return rs
}

// repeat runs body count times, which may be none, and uses count up.
func repeat(count reg.Register, body func()) {
	top, end := newLabel("loop"), newLabel("done")
	TESTQ(count, count)
	JLE(operand.LabelRef(end))
	Label(top)
	body()
	DECQ(count)
	JNZ(operand.LabelRef(top))
	Label(end)
}

// times runs body a fixed number of times.
func times(n int, body func()) {
	count := GP64()
	MOVQ(operand.U32(n), count)
	repeat(count, body)
}

// inGroups covers count items by body(most) as often as that fits, and then
// by one body(rest). It uses count up.
func inGroups(count reg.Register, most int, body func(n int)) {
	top, end := newLabel("group"), newLabel("done")
	Label(top)
	for n := most; n > 0; n-- {
		fewer := newLabel("fewer")
		CMPQ(count, operand.U8(n))
		JL(operand.LabelRef(fewer))
		body(n)
		if n == most {
			SUBQ(operand.U8(n), count)
			JMP(operand.LabelRef(top))
		} else {
			JMP(operand.LabelRef(end))
		}
		Label(fewer)
	}
	Label(end)
}
