package main

import (
	"slices"

	. "streamcode/internal/simd/gen/vector"
)

func runKernels() {
	WideKernel("weightedSum", "func(dst []Vec, src []float32, offsets []int32, weights []float32)", weightedSum)
	Kernel("deinterleave", "func(even []Vec, odd, src []float32)", deinterleave)
	Kernel("larger", "func(dst []Vec, a, b []float32)", func() { pairwise(Max) })
	Kernel("smaller", "func(dst []Vec, a, b []float32)", func() { pairwise(Min) })
	Kernel("raise", "func(dst []Vec, src, gains, offsets []float32)", raise)
	WideKernel("surprise", "func(dst []Vec, src []float32, offsets []int32, gaussian []float32)", surprise)
}

// runAt addresses the run of src that starts at the int32 stored at offset.
func runAt(src, offset Address) Address {
	start := LoadInt(offset, 4)
	run := AddressIn(start)
	run.MoveTo(src.Index(start, 4))
	return run
}

func weightedSum() {
	dst, src := Base("dst"), Base("src")
	InWidestGroups(Length("dst"), 8, func(n int) {
		sums, offsets, weights := Zeros(n), Base("offsets"), Base("weights")
		Repeat(Length("offsets"), func() {
			run, weight := runAt(src, offsets), Number(weights)
			for i, sum := range sums {
				sum.Set(PlusScaled(sum, At(run.Vec(i)), weight))
			}
			Advance(4, offsets, weights)
		})
		storeAll(dst, sums)
		Advance(n*Size, dst, src)
	})
}

func deinterleave() {
	even, odd, src := Base("even"), Base("odd"), Base("src")
	Repeat(Length("even"), func() {
		first, second := Load(src), Load(src.Vec(1))
		Store(even, SwapMiddle(Evens(first, second)))
		Store(odd, SwapMiddle(Odds(first, second)))
		Advance(Size, even, odd)
		Advance(2*Size, src)
	})
}

func pairwise(op func(a, b Value) Value) {
	dst, a, b := Base("dst"), Base("a"), Base("b")
	Repeat(Length("dst"), func() {
		Store(dst, op(At(a), At(b)))
		Advance(Size, dst, a, b)
	})
}

func raise() {
	dst, src, gains, offsets := Base("dst"), Base("src"), Base("gains"), Base("offsets")
	Repeat(Length("dst"), func() {
		Store(dst, Max(Plus(At(offsets), At(gains), At(src)), At(dst)))
		Advance(Size, dst, src, gains, offsets)
	})
}

const patchDim = 15

// surprise takes up to three vectors of patches at a time.
func surprise() {
	const most = 3
	dst, src := Base("dst"), Base("src")
	InWidestGroups(Length("dst"), most, func(n int) {
		local := Local(patchDim * n)
		difference := func(k, v int) Address { return local.Vec(k*n + v) }
		Scope(func() {
			offsets := Base("offsets")
			last := holdAll(runAt(src, offsets.Offset(4*patchDim)), n)
			for k := range patchDim {
				Scope(func() {
					run := runAt(src, offsets.Offset(4*k))
					for v := range n {
						Store(difference(k, v), Sub(At(run.Vec(v)), last[v]))
					}
				})
			}
		})
		storeAll(dst, whitenedNorms(Base("gaussian"), n, difference))
		Advance(n*Size, dst, src)
	})
}

// whitenedNorms returns ‖Wx + b‖² for n vectors of patches. It takes three
// rows of W at a time, so that each number that it loads serves three products.
func whitenedNorms(gaussian Address, n int, x func(k, v int) Address) []Value {
	const rowsAtOnce = 3
	b, w := gaussian, gaussian.Offset(4*patchDim)
	norms := make([]Value, n)
	for first := 0; first < patchDim; first += rowsAtOnce {
		var sums [rowsAtOnce][]Value
		for r := range sums {
			sums[r] = slices.Repeat([]Value{Broadcast(b.Offset(4 * (first + r)))}, n)
		}
		for k := range first + rowsAtOnce {
			var weights [rowsAtOnce]Value
			top := max(k-first, 0) // the rows above have no entry in this column
			for r := top; r < rowsAtOnce; r++ {
				weights[r] = Number(w.Offset(4 * packedIndex(first+r, k)))
			}
			for v := range n {
				entry := Load(x(k, v))
				for r := top; r < rowsAtOnce; r++ {
					sums[r][v] = PlusScaled(sums[r][v], entry, weights[r])
				}
			}
		}
		for _, row := range sums {
			for v, y := range row {
				norms[v] = sumOf(norms[v], y, y)
			}
		}
	}
	return norms
}
