// Package simd holds the batched primitives under streamcode's inner loops.
//
// Most work on a [Vec] of eight lanes, and each lane holds a problem of its
// own: eight matrices of size n×n are n² vectors. Algorithms written over
// these primitives have no branches within a batch and no shuffles.
//
// Each primitive has a plain-Go twin, which defines it, and a kernel that is
// picked at start-up. The generator in gen describes each kernel once, and
// writes it for AVX2, for NEON, and some also for AVX-512. The build tag purego
// selects the twins, as does GODEBUG=cpu.avx2=off on x86. Floating-point
// results of kernel and twin differ only by rounding; integer results are equal.
package simd

//go:generate go run -C gen . -pkg simd -out ../kernels_amd64.s -stubs ../kernels.go

import "unsafe"

// Lanes is the number of lanes in a vector.
const Lanes = 8

// Vec is a vector of numbers.
type Vec [Lanes]float32

// Ints is a vector of integers.
type Ints = [Lanes]int32

// Broadcast returns x in every lane.
func Broadcast(x float32) Vec { return Vec{x, x, x, x, x, x, x, x} }

// Fill sets every lane to x, in place.
func (v *Vec) Fill(x float32) {
	v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7] = x, x, x, x, x, x, x, x
}

// Groups returns the number of vectors that n numbers fill.
func Groups(n int) int { return (n + Lanes - 1) / Lanes }

// Floats returns the memory of v as numbers.
func Floats(v []Vec) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(v))), len(v)*Lanes)
}

// Vecs returns the memory of x as vectors. It is the inverse of Floats.
func Vecs(x []float32) []Vec {
	if len(x) < Lanes {
		return nil
	}
	return unsafe.Slice((*Vec)(unsafe.Pointer(unsafe.SliceData(x))), len(x)/Lanes)
}

// Sum adds up the lanes.
func (v *Vec) Sum() float32 {
	return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]))
}

// Triangle returns the number of entries in a packed n×n matrix: its lower
// triangle, row by row. Entry (i, j) is at Triangle(i)+j.
func Triangle(n int) int { return n * (n + 1) / 2 }

var zero, one = Vec{}, Broadcast(1)

var accelerated bool

// Accelerated reports whether the vector kernels are in use, in place of their plain-Go twins.
func Accelerated() bool { return accelerated }
