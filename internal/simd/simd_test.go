package simd

// These tests compare whichever kernels are in use with plain arithmetic.
// The matrix kernels are tested against float64 geometry in package riemann.

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func random(rng *rand.Rand, n int) []Vec {
	v := make([]Vec, n)
	for i := range Floats(v) {
		Floats(v)[i] = float32(rng.NormFloat64())
	}
	return v
}

// forSizes covers every remainder that the kernels' unrolling leaves.
func forSizes(test func(rng *rand.Rand, m, n int)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for m := 1; m <= 19; m++ {
		for _, n := range []int{1, 2, 3, 4, 7, 13} {
			test(rng, m, n)
		}
	}
}

// requireEach checks every lane of got against a float64 sum of n terms.
func requireEach(t *testing.T, got []Vec, n int, term func(i, j, lane int) float64) {
	t.Helper()
	for i := range got {
		for lane := range Lanes {
			var want float64
			for j := range n {
				want += term(i, j, lane)
			}
			require.InDelta(t, want, got[i][lane], 1e-5)
		}
	}
}

func product(a, b float32) float64 { return float64(a) * float64(b) }

func TestMatrixProducts(t *testing.T) {
	forSizes(func(rng *rand.Rand, m, n int) {
		stride := n + 2
		dst, rows, x := random(rng, m), random(rng, m*stride), random(rng, n)
		Project(dst, Floats(rows), stride, x)
		requireEach(t, dst, n, func(i, j, l int) float64 { return product(Floats(rows)[i*stride+j], x[j][l]) })
		Dots(dst, rows, stride, x)
		requireEach(t, dst, n, func(i, j, l int) float64 { return product(rows[i*stride+j][l], x[j][l]) })
		DotsWith(dst, rows, stride, Floats(x)[:n])
		requireEach(t, dst, n, func(i, j, l int) float64 { return product(rows[i*stride+j][l], Floats(x)[j]) })

		terms, factors := [][]Vec{random(rng, m), random(rng, m)}, random(rng, 2)
		Combine(dst, &factors[0], terms[0], &factors[1], terms[1])
		requireEach(t, dst, 2, func(i, j, l int) float64 { return product(factors[j][l], terms[j][i][l]) })

		gram, scale := make([]Vec, Triangle(m)), Broadcast(0.25)
		AddGram(gram, rows, dst, m, n, &scale)
		AddGram(gram, rows, dst, m, n, &scale)
		for a := range m {
			requireEach(t, gram[Triangle(a):][:a+1], n, func(b, j, l int) float64 { return product(rows[a*n+j][l], rows[b*n+j][l]) / 2 })
		}

		starts := Ints{int32(n), 0, 5, 1, 2, 2, 7, 3}
		Gather(dst, Floats(rows), starts)
		requireEach(t, dst, 1, func(i, _, l int) float64 { return float64(Floats(rows)[int(starts[l])+i]) })
		scattered := AppendRows(nil, dst, Lanes)
		requireEach(t, dst, 1, func(i, _, l int) float64 { return float64(scattered[l*m+i]) })
	})
}

func TestRowOperations(t *testing.T) {
	forSizes(func(rng *rand.Rand, m, n int) {
		table, weights, rows := random(rng, n*m), Floats(random(rng, 2))[:n], make([]int32, n)
		for k, row := range rng.Perm(n) {
			rows[k] = int32(row)
		}
		v, outer := make([]Vec, m), make([]Vec, n*m)
		MixRows(v, table, rows, weights)
		requireEach(t, v, n, func(i, k, l int) float64 { return product(weights[k], table[int(rows[k])*m+i][l]) })
		AddToRows(v, outer, rows, weights)
		requireEach(t, outer, 1, func(i, _, l int) float64 { return product(weights[slices.Index(rows, int32(i/m))], v[i%m][l]) })

		width := m * Lanes
		wide, wideWeights, wideV, wideOuter := make([]float64, n*width), make([]float64, n), make([]float64, width), make([]float64, n*width)
		for i, x := range Floats(table) {
			wide[i] = float64(x)
		}
		for k, row := range rows {
			wideWeights[row] = float64(weights[k])
		}
		MixWide(wideV, wide, width, wideWeights)
		require.InDeltaSlice(t, Floats(v), wideV, 1e-5)
		AddOuterWide(wideV, wideOuter, width, wideWeights)
		require.InDeltaSlice(t, Floats(outer), wideOuter, 1e-4)
	})
}

func TestSelection(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	values, order := make([]Vec, 40), make([]Ints, 24)
	for lane := range Lanes {
		for i, rank := range rng.Perm(len(values)) {
			values[i][lane] = float32(rank)
		}
	}
	Smallest(order, values)
	for rank := range order {
		for lane, i := range order[rank] {
			require.Equal(t, float32(rank), values[i][lane])
		}
	}

	for n := 2; n < 60; n++ {
		some := Floats(random(rng, 8))[:n]
		first, second := TwoLargest(some)
		want, got := slices.Sorted(slices.Values(some))[n-2:], []float32{second, first}
		require.Equal(t, want, got)
	}

	bounds, weights := slices.Repeat([]Vec{Broadcast(50)}, 40), slices.Repeat([]Vec{one}, 40)
	require.Equal(t, -1, MostExceeding(values, bounds, weights, -20))
	weights[17][5] = 1000
	require.Equal(t, 17*Lanes+5, MostExceeding(values, bounds, weights, -100))
}

func TestLogRulesMeetTheirTolerance(t *testing.T) {
	require.True(t, slices.IsSortedFunc(logRules, func(a, b logRule) int { return cmp.Compare(a.spread, b.spread) }))
	for _, rule := range logRules {
		reach := math.Log(float64(rule.spread)) / 2
		for u := -reach; u <= reach; u += 0.05 {
			var sum float64
			for _, s := range rule.shifts {
				sum += float64(s.offset) + float64(s.on)/(math.Exp(u)+float64(s.beta))
			}
			require.InDelta(t, u, sum, 1.1e-4)
		}
	}
}

func TestPixelConversions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 32, 33, 34, 1001} {
		src, dst := make([]uint8, 3*n), make([]uint8, n)
		for i := range src {
			src[i] = uint8(rng.Uint32())
		}
		GreyFromBGR(dst, src)
		for i, v := range dst {
			require.InDelta(t, 0.114*float64(src[3*i])+0.587*float64(src[3*i+1])+0.299*float64(src[3*i+2]), v, 0.51)
		}
		ExpandLuma(dst, src)
		for i, v := range dst {
			require.InDelta(t, min(max((float64(src[i])-16)*255/219, 0), 255), v, 0.51)
		}
		BGRFromGrey(src, dst)
		for i, v := range dst {
			require.Equal(t, []uint8{v, v, v}, src[3*i:][:3])
		}
	}
}

func skipWithoutAssembly(t *testing.T) {
	t.Helper()
	if !Accelerated() {
		t.Skip("the vector kernels are not in use, so each twin would be compared with itself")
	}
}

func TestPlaneKernelsEqualTheirTwins(t *testing.T) {
	skipWithoutAssembly(t)
	rng := rand.New(rand.NewPCG(1, 2))
	const stride = 101
	pix := make([]uint8, Side*stride)
	for i := range pix {
		pix[i] = uint8(rng.Uint32())
	}
	got, want := make([]int16, Side*Side), make([]int16, Side*Side)
	for channel := range 3 {
		LoadBlock(got, pix, stride, 3, channel)
		loadChannelGo(want, pix, stride, int16(channel))
		require.Equal(t, want, got)
	}
	LoadBlock(got, pix, stride, 1, 0)
	loadGreyGo(want, pix, stride)
	require.Equal(t, want, got)

	plane := slices.Clone(got)
	for _, side := range []int{32, 16, 8} {
		if side > 8 {
			Halve(got, plane, side)
			halveGo(want, plane, side)
		}
		require.Equal(t, want, got)
		require.Equal(t, sumGo(plane[:side*side]), Sum(plane[:side*side]))
	}
}

func TestBitKernelsEqualTheirTwins(t *testing.T) {
	skipWithoutAssembly(t)
	rng, pixels := rand.New(rand.NewPCG(1, 2)), make([]int16, 2*Side*Side)
	for i := range pixels {
		pixels[i] = int16(rng.IntN(8) * 585)
	}
	offsets := []int32{1, -1, 2, -40, 33, 0, 7, 900}
	for _, side := range []int{32, 16, 8} {
		groups := Words(side) / 4
		got, want := make([]Bits, len(offsets)), make([]Bits, len(offsets))
		for n, threshold := range []int16{-4095, 4095, 4094, 0, -1, 585, 584, -586, -585} {
			Exceed(got, pixels, 40, offsets[:n%8+1], side, threshold)
			exceedGo(want, pixels, 40, offsets[:n%8+1], groups, side*(side-2)/16/groups, threshold)
			require.Equal(t, want, got)
		}

		var gotArcs, wantArcs Arcs
		gotArcs.Find((*[8]Bits)(got), &got[7], side)
		findArcsGo(&wantArcs, (*[8]Bits)(got), &got[7], groups)
		require.Equal(t, wantArcs, gotArcs)

		var pairs [][2]*Bits
		gotCounts, wantCounts := make([]float32, len(got)), make([]float32, len(got))
		for k := range got {
			pairs = append(pairs, [2]*Bits{&got[k], &got[k/2]})
			Intersect(gotCounts, pairs, side)
			intersectGo(wantCounts, pairs, groups)
			require.Equal(t, wantCounts, gotCounts)
		}
	}
}

func TestYUVKernelEqualsItsTwin(t *testing.T) {
	skipWithoutAssembly(t)
	rng := rand.New(rand.NewPCG(1, 2))
	bt709 := &YUVWeights{Black: 16, Luma: 9539, BlueU: 17305, GreenU: -1747, GreenV: -4366, RedV: 14686}
	for _, n := range []int{1, 32, 33, 10001} {
		samples, got, want := make([]uint8, 3*n), make([]uint8, 3*n), make([]uint8, 3*n)
		for i := range samples {
			samples[i] = uint8(rng.Uint32())
		}
		BGRFromYUV(got, samples[:n], samples[n:], samples[2*n:], bt709)
		bgrFromYUVGo(want, samples[:n], samples[n:], samples[2*n:], bt709)
		require.Equal(t, want, got)
	}
}
