// Gen writes package simd's kernels for x86 and ARM, and its table of logarithm
// approximations. Each kernel is described once, in the language of package vector.
// It mirrors the plain-Go twin of the same name, where its contract is documented.
package main

import (
	"go/token"
	"go/types"
	"log"

	. "streamcode/internal/simd/gen/vector"
)

const maxUnrolled = 8 // the largest matrix with kernels of its own

func main() {
	// Kernels reach package simd's types through pointers only, so their
	// signatures need no more than the names.
	for _, name := range []string{"Vec", "wide", "Ints", "Split", "Mask", "Bits", "Arcs", "Stencil", "YUVWeights", "relation", "shift"} {
		named := types.NewTypeName(token.NoPos, nil, name, nil)
		types.NewNamed(named, types.NewStruct(nil, nil), nil)
		types.Universe.Insert(named)
	}
	if err := Generate("../kernels_arm64.s", kernels); err != nil {
		log.Fatal(err)
	}
	if err := writeLogTable("../logtable_gen.go"); err != nil {
		log.Fatal(err)
	}
}

func kernels() {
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
	cellKernels()
	runKernels()
	matrixKernels()
	tintKernels()
}
