package main

import (
	"math/bits"

	. "streamcode/internal/simd/gen/vector"
)

// vectorsIn returns the number of whole vectors in a slice whose elements have the given size.
func vectorsIn(name string, elementBytes int) Int { return inVectors(Length(name), elementBytes) }

// inVectors turns a count of elements of the given size into whole vectors.
func inVectors(count Int, elementBytes int) Int {
	return Shift(count, -bits.TrailingZeros(uint(Size/elementBytes)))
}

// inBytes turns a count of elements of the given size into bytes.
func inBytes(count Int, elementBytes int) Int {
	return Shift(count, bits.TrailingZeros(uint(elementBytes)))
}

// holdAll holds the n vectors at m.
func holdAll(m Address, n int) []Value {
	held := make([]Value, n)
	for i := range held {
		held[i] = Hold(At(m.Vec(i)))
	}
	return held
}

func storeAll(m Address, vectors []Value) {
	for i, v := range vectors {
		Store(m.Vec(i), v)
	}
}

// sumOf is sum + a·b, where a nil sum is zero.
func sumOf(sum, a, b Value) Value {
	if sum == nil {
		return Mul(a, b)
	}
	return Plus(sum, a, b)
}

// polynomial takes its coefficients from the constant term up.
func polynomial(x Value, coefficients ...float32) Value {
	if len(coefficients) == 1 {
		return Float(coefficients[0])
	}
	return Plus(Float(coefficients[0]), x, polynomial(x, coefficients[1:]...))
}

// transpose turns the 4×4 matrix in each half of four vectors.
func transpose(v [4]Value) [4]Value {
	for range 2 {
		v = [4]Value{ZipLow(v[0], v[2]), ZipHigh(v[0], v[2]), ZipLow(v[1], v[3]), ZipHigh(v[1], v[3])}
	}
	return v
}

// folds bring the upper half of the lanes that are left down to the lower half: 4, then 2, then 1.
var folds = []func(v Value) Value{
	func(v Value) Value { return HighHalves(v, v) },
	func(v Value) Value { return fromLane(v, 2) },
	func(v Value) Value { return fromLane(v, 1) },
}

// fromLane returns v with lane k first, and the next one second.
func fromLane(v Value, k int) Value {
	const first, step = 0x03020100, 0x04040404 // the bytes of lane 0, and the way to the next lane
	return Lookup(v, Constant(int32(first+k*step), int32(first+(k+1)*step)))
}

// fold combines all lanes of v in its first.
func fold(combine func(a, b Value) Value, v Value) Value {
	v = Narrow(combine, v)
	for _, upper := range folds {
		v = combine(v, upper(v))
	}
	return v
}
