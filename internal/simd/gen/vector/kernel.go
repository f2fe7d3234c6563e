// Package vector is a small language for vector kernels, and its compiler to
// AVX2, NEON and AVX-512.
//
// A kernel is a Go function that calls this package, and so runs when the code
// is generated. Go's own loops and conditions unroll; [Repeat], [InGroups] and
// [Switch] become the kernel's.
//
//	Kernel("scale", "func(x []Vec, factor float32)", func() {
//		x, factor := Base("x"), Hold(Broadcast(Parameter("factor")))
//		Repeat(Length("x"), func() {
//			Store(x, Mul(factor, At(x)))
//			Advance(Size, x)
//		})
//	})
//
// A vector has 32 bytes on both processors: one register of AVX2, or two of
// NEON. So both have 16 vectors in registers, work in the same order, and round
// alike. A [Value] lasts until the next loop or branch begins or ends, and any
// number may be alive at once. One that must last longer needs [Hold].
//
// A [WideKernel] has a third version, in which the parts inside [Widest] work on
// vectors of 64 bytes.
package vector

import (
	"encoding/binary"
	"log"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
)

// NarrowSize is Size outside [Widest].
const NarrowSize = 32

const narrowRegisters, maxRegisters = 16, 32

var (
	// Size is the number of bytes in a vector.
	Size = NarrowSize
	// Registers is the number of vectors that the processor holds at once.
	Registers = narrowRegisters
)

// A machine writes the assembly for one kind of processor.
type machine interface {
	// function writes a function around the instructions that body writes.
	function(name string, signature *gotypes.Signature, body func() (frameBytes int))
	// finish writes the files, with the constants that the functions read.
	finish(constants []uint64) error

	setInt(dst Int, n int)
	loadInt(dst Int, m operand.Mem, bytes int)
	loadAddress(dst Int, m operand.Mem)
	loadFrame(dst Int)
	shift(x Int, left int)
	multiply(x, factor Int)

	label(name string)
	jump(label string)
	jumpIf(x Int, c condition, n int, label string)
	// countDown takes one from x, and jumps unless that leaves zero.
	countDown(x Int, label string)

	// apply writes op. Its result and its address may be absent.
	apply(op *operation, result int, args []place, address *operand.Mem)
}

// Like avo, the package keeps what it is working on in variables.
var (
	target    machine
	signature *gotypes.Signature
	frame     int    // bytes of stack that the kernel has reserved
	constants []byte // whole vectors
)

// Generate calls describe once for each processor. It writes the NEON kernels
// to neonPath, and those for x86 and the declarations where avo's flags say.
func Generate(neonPath string, describe func()) error {
	for _, target = range []machine{x86{}, &neon{path: neonPath}} {
		constants, labels = nil, 0
		describe()
		words := make([]uint64, len(constants)/8)
		if _, err := binary.Decode(constants, binary.LittleEndian, words); err != nil {
			return err
		}
		if err := target.finish(words); err != nil {
			return err
		}
	}
	return nil
}

// Kernel defines the function name+"SIMD".
func Kernel(name, goSignature string, body func()) { define(name+"SIMD", goSignature, body) }

func define(name, goSignature string, body func()) {
	var err error
	signature, err = gotypes.ParseSignature(goSignature)
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	target.function(name, signature, func() int {
		frame = 0
		Scope(body)
		return frame
	})
}
