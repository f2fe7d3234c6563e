package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func runKernels() {
	kernel("weightedSum", "func(dst []Vec, src []float32, offsets []int32, weights []float32)", weightedSum)
	kernel("deinterleave", "func(even []Vec, odd, src []float32)", deinterleave)
	kernel("larger", "func(dst []Vec, a, b []float32)", func() { pairwise(VMAXPS) })
	kernel("smaller", "func(dst []Vec, a, b []float32)", func() { pairwise(VMINPS) })
	kernel("raise", "func(dst []Vec, src, gains, offsets []float32)", raise)
	kernel("surprise", "func(dst []Vec, src []float32, offsets []int32, gaussians []float32, count int)", surprise)
}

// runAt addresses the run of src that starts at the int32 stored at offset.
func runAt(src, offset operand.Mem) operand.Mem {
	start := GP64()
	MOVLQSX(offset, start)
	LEAQ(src.Idx(start, 4), start)
	return operand.Mem{Base: start}
}

func weightedSum() {
	dst, src := base("dst"), base("src")
	inGroups(length("dst"), 8, func(n int) {
		sums, offsets, weights := zeros(n), base("offsets"), base("weights")
		repeat(length("offsets"), func() {
			run, weight := runAt(src, offsets), read(weights, 4)
			for i, sum := range sums {
				VFMADD231PS(vec(run, i), weight, sum)
			}
			advance(4, offsets, weights)
		})
		for i, sum := range sums {
			VMOVUPS(sum, vec(dst, i))
		}
		advance(n*vecBytes, dst, src)
	})
}

func deinterleave() {
	even, odd, src := base("even"), base("odd"), base("src")
	repeat(length("even"), func() {
		first, second := read(src, vecBytes), read(vec(src, 1), vecBytes)
		for i, dst := range []operand.Mem{even, odd} {
			picked := YMM()
			VSHUFPS([]operand.U8{0x88, 0xdd}[i], second, first, picked)
			VPERMPD(operand.U8(0xd8), picked, picked)
			VMOVUPS(picked, dst)
		}
		advance(vecBytes, even, odd)
		advance(2*vecBytes, src)
	})
}

func pairwise(op instruction) {
	dst, a, b := base("dst"), base("a"), base("b")
	repeat(length("dst"), func() {
		v := read(a, vecBytes)
		op(b, v, v)
		VMOVUPS(v, dst)
		advance(vecBytes, dst, a, b)
	})
}

func raise() {
	dst, src, gains, offsets := base("dst"), base("src"), base("gains"), base("offsets")
	repeat(length("dst"), func() {
		v := read(offsets, vecBytes)
		VFMADD231PS(src, read(gains, vecBytes), v)
		VMAXPS(dst, v, v)
		VMOVUPS(v, dst)
		advance(vecBytes, dst, src, gains, offsets)
	})
}

// surprise takes up to three vectors of patches and three rows of W at a time,
// so that each number that it loads serves three products.
func surprise() {
	const dim, mostVectors, rowsAtOnce = 15, 3, 3
	const gaussianLen = 1 + dim + dim*(dim+1)/2
	dst, src := base("dst"), base("src")
	local := operand.Mem{Base: GP64()}
	LEAQ(AllocLocal((dim*mostVectors+1)*vecBytes).Offset(vecBytes-1), local.Base)
	ANDQ(operand.I8(-vecBytes), local.Base)
	difference := func(k, v int) operand.Mem { return vec(local, k*mostVectors+v) }

	inGroups(length("dst"), mostVectors, func(n int) {
		offsets := base("offsets")
		lastRun, last := runAt(src, offsets.Offset(4*dim)), make([]reg.VecVirtual, n)
		for v := range n {
			last[v] = read(vec(lastRun, v), vecBytes)
			VMOVUPS(read(floats(math.MaxFloat32), vecBytes), vec(dst, v))
		}
		for k := range dim {
			run := runAt(src, offsets.Offset(4*k))
			for v := range n {
				x := read(vec(run, v), vecBytes)
				VSUBPS(last[v], x, x)
				VMOVUPS(x, difference(k, v))
			}
		}

		gaussian := base("gaussians")
		number := func(i int) reg.VecVirtual { return read(gaussian.Offset(4*i), 4) }
		copies := func(i int) []reg.VecVirtual {
			all := []reg.VecVirtual{number(i)}
			for len(all) < n {
				all = append(all, YMM())
				VMOVAPS(all[0], all[len(all)-1])
			}
			return all
		}
		repeat(integer("count"), func() {
			costs := copies(0)
			for first := 0; first < dim; first += rowsAtOnce {
				var sums [rowsAtOnce][]reg.VecVirtual
				for r := range sums {
					sums[r] = copies(1 + first + r)
				}
				for k := range first + rowsAtOnce {
					var weights [rowsAtOnce]reg.VecVirtual
					top := max(k-first, 0) // the rows above have no entry in this column
					for r := top; r < rowsAtOnce; r++ {
						weights[r] = number(1 + dim + (first+r)*(first+r+1)/2 + k)
					}
					for v := range n {
						x := read(difference(k, v), vecBytes)
						for r := top; r < rowsAtOnce; r++ {
							VFMADD231PS(x, weights[r], sums[r][v])
						}
					}
				}
				for _, row := range sums {
					for v, y := range row {
						VFMADD231PS(y, y, costs[v])
					}
				}
			}
			for v, cost := range costs {
				VMINPS(vec(dst, v), cost, cost)
				VMOVUPS(cost, vec(dst, v))
			}
			advance(4*gaussianLen, gaussian)
		})
		advance(n*vecBytes, dst, src)
	})
}
