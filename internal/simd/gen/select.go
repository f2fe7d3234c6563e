package main

import (
	"math"

	. "streamcode/internal/simd/gen/vector"
)

const indexMask = 1<<13 - 1

func selectKernels() {
	Kernel("smallestAbove", "func(dst *[8]Ints, values []Vec, floor *Ints)", smallestAbove)
	Kernel("twoLargest", "func(values []Vec) (first, second float32)", twoLargest)
	Kernel("mostExceeding", "func(values, bounds, weights []Vec, offset float32) int32", mostExceeding)
}

// keyed keeps the given bits of v, but for the lowest, which it replaces by index.
func keyed(v, index Value, bits uint32) Value { return Or(And(v, Constant(bits&^indexMask)), index) }

// smallestAbove sinks each key through a sorted list that stays in registers.
func smallestAbove() {
	values, floor, index := Base("values"), Hold(At(Pointer("floor"))), Zeros(1)[0]
	best, last := make([]Value, 8), Constant[int32](math.MaxInt32)
	for i := range best {
		best[i] = Hold(last)
	}
	Repeat(Length("values"), func() {
		key := keyed(At(values), index, math.MaxInt32)
		key = MaxI32(key, NotAnd(GreaterI32(key, floor), last))
		for i := len(best) - 1; i > 0; i-- {
			best[i].Set(MinI32(best[i], MaxI32(best[i-1], key)))
		}
		best[0].Set(MinI32(best[0], key))
		index.Set(AddI32(index, Constant[int32](1)))
		Advance(Size, values)
	})
	storeAll(Pointer("dst"), best)
}

func mostExceeding() {
	values, bounds, weights := Base("values"), Base("bounds"), Base("weights")
	offset, index, best := Hold(Broadcast(Parameter("offset"))), Hold(Constant[int32](0, 1, 2, 3, 4, 5, 6, 7)), Zeros(1)[0]
	Repeat(Length("values"), func() {
		magnitude := And(Add(offset, At(values)), Constant[int32](math.MaxInt32))
		excess := Mul(Sub(magnitude, At(bounds)), At(weights))
		best.Set(MaxI32(best, keyed(excess, index, math.MaxUint32)))
		index.Set(AddI32(index, Constant[int32](8)))
		Advance(Size, values, bounds, weights)
	})
	Store4(Result(0), fold(MaxI32, best))
}

// A podium holds the largest number that each lane has seen, and the next.
type podium struct{ first, second Value }

func newPodium() podium { return podium{Hold(Float(-math.MaxFloat32)), Hold(Float(-math.MaxFloat32))} }

func (p podium) admit(v Value) {
	p.second.Set(Max(p.second, Min(p.first, v)))
	p.first.Set(Max(p.first, v))
}

// twoLargest keeps the best two of each lane, and then merges the lanes by halves.
func twoLargest() {
	values, best := Base("values"), newPodium()
	Repeat(Length("values"), func() {
		best.admit(Load(values))
		Advance(Size, values)
	})
	for _, upper := range folds {
		best.second.Set(Max(best.second, upper(best.second)))
		best.admit(upper(best.first))
	}
	Store4(Result(0), best.first)
	Store4(Result(1), best.second)
}
