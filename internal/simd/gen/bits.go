package main

import . "streamcode/internal/simd/gen/vector"

const setBytes = 4 * NarrowSize

func bitKernels() {
	WideKernel("exceed", "func(dst []Bits, pixels []int16, from int, offsets []int32, groups, runs int, threshold int16)", forSets(exceed))
	WideKernel("findArcs", "func(a *Arcs, ring *[8]Bits, within *Bits, groups int)", forSets(findArcs))
	WideKernel("intersect", "func(dst []float32, pairs [][2]*Bits, groups int)", forSets(intersect))
}

// forSets has a version of body for sets of one group, and one for whole sets. It tells each how many vectors they fill.
func forSets(body func(vectors int)) func() {
	return func() {
		When(Integer("groups"), 1, func() { body(1) }, func() { Widest(func() { body(setBytes / Size) }) })
	}
}

// exceed shifts each outcome in by averaging with it, which halves the word and
// sets its top bit or leaves that clear.
func exceed(vectors int) {
	dst, pixels, threshold := Base("dst"), Base("pixels"), Hold(BroadcastI16(Parameter("threshold")))
	pixels.MoveTo(pixels.Index(Integer("from"), 2))
	UpTo(Length("offsets"), 8, func(n int) {
		offsets, cursor, others := Base("offsets"), pixels.Cursor(), make([]Address, n)
		for k := range others {
			others[k] = cursor.Index(LoadInt(offsets.Offset(4*k), 4), 2)
		}
		Repeat(Literal(vectors), func() {
			sets := Zeros(n)
			Repeat(Integer("runs"), func() {
				limit := AddI16(threshold, At(cursor))
				for k, set := range sets {
					set.Set(MeanU16(set, GreaterI16(At(others[k]), limit)))
				}
				Advance(vectors*Size, cursor)
			})
			for k, set := range sets {
				Store(dst.Offset(k*setBytes), set)
			}
			Advance(Size, dst, pixels)
			cursor.MoveTo(pixels)
		})
	})
}

func findArcs(vectors int) {
	const irregular = 9
	lengths, ring, within := Pointer("a"), Pointer("ring"), Pointer("within")
	starts := lengths.Offset((irregular + 1) * setBytes)
	without := func(a, b Value) Value { return NotAnd(b, a) }
	union := func(a, b Value) Value { // where a nil a is empty
		if a == nil {
			return b
		}
		return Or(a, b)
	}
	Repeat(Literal(vectors), func() {
		var started, broken Value
		for i := range 8 {
			start := without(At(ring.Offset(i*setBytes)), At(ring.Offset((i+7)%8*setBytes)))
			Store(starts.Offset(i*setBytes), start)
			if i > 0 {
				broken = union(broken, And(started, start))
			}
			if i < 7 {
				started = union(started, start)
			}
		}
		Store(lengths.Offset(irregular*setBytes), And(broken, At(within)))
		atLeast := [irregular]Value{without(At(within), broken)}
		for i := range 8 {
			in := At(ring.Offset(i * setBytes))
			for n := i + 1; n > 0; n-- {
				atLeast[n] = union(atLeast[n], And(atLeast[n-1], in))
			}
		}
		for n, set := range atLeast {
			if n < 8 {
				set = without(set, atLeast[n+1])
			}
			Store(lengths.Offset(n*setBytes), set)
		}
		Advance(Size, lengths, ring, within)
	})
}

// intersect counts four pairs at a time, for sets of so many vectors.
func intersect(vectors int) {
	dst, pairs := Base("dst"), Base("pairs")
	InGroups(Length("pairs"), 4, func(n int) {
		var counts [4]Value
		for k := range counts {
			if k >= n {
				counts[k] = counts[0]
				continue
			}
			a, b := AddressIn(LoadInt(pairs.Offset(16*k), 8)), AddressIn(LoadInt(pairs.Offset(16*k+8), 8))
			counts[k] = CountBits(And(At(a), At(b)))
			for g := 1; g < vectors; g++ {
				counts[k] = AddU8(counts[k], CountBits(And(At(a.Vec(g)), At(b.Vec(g)))))
			}
		}
		halves := Narrow(AddI32, TotalBytes(counts))
		totals := ToFloat(AddI32(halves, HighHalves(halves, halves)))
		if n == 4 {
			StoreLow(dst, totals)
		}
		for k := range n % 4 {
			Store4(dst.Offset(4*k), fromLane(totals, k))
		}
		Advance(4*n, dst)
		Advance(16*n, pairs)
	})
}
