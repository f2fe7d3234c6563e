package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMultiply(t *testing.T) {
	forSizes(func(rng *rand.Rand, m, n int) {
		cols := Lanes * (1 + (m+n)%7)
		a := NewMatrix(Floats(random(rng, m*n))[:m*n], n)
		if m%2 == 0 {
			a = NewMatrix(a.Data, m).T()
		}
		b := NewMatrix(Floats(random(rng, n*(cols+1)))[:n*(cols+3)], cols+3).Part(0, 1, n, cols)
		plain, rectified := NewMatrix(make([]float32, m*cols), cols), NewMatrix(make([]float32, m*cols), cols)
		Multiply(plain, a, b)
		MultiplyRectified(rectified, a, b)
		for i := range m {
			requireEach(t, Vecs(plain.Row(i)), n, func(v, k, lane int) float64 {
				return product(a.Part(i, k, 1, 1).Data[0], b.Row(k)[v*Lanes+lane])
			})
		}
		for i, v := range plain.Data {
			require.Equal(t, max(v, 0), rectified.Data[i])
		}
	})
}

func TestLeaders(t *testing.T) {
	forSizes(func(rng *rand.Rand, m, n int) {
		scores := NewMatrix(Floats(random(rng, (m+1)*n)), n*Lanes)
		rows, leads := make([]int32, scores.Cols), make([]float32, scores.Cols)
		Leaders(rows, leads, scores)
		for j := range scores.Cols {
			var column []float32
			for i := range scores.Rows {
				column = append(column, scores.Row(i)[j])
			}
			first, second := TwoLargest(column)
			require.Equal(t, first, column[rows[j]])
			require.Equal(t, first-second, leads[j])
		}
	})
}

func TestCellSums(t *testing.T) {
	const vectors, stride = 3, 301
	rng, pix := rand.New(rand.NewPCG(1, 2)), make([]uint8, 6*stride)
	for i := range pix {
		pix[i] = uint8(rng.Uint32())
	}
	gaps, colours := make([]Vec, vectors), make([]Vec, 3*vectors)
	CellGaps(gaps, pix[1:], pix, pix[stride:], stride)
	requireEach(t, gaps, CellSide*CellSide, func(v, k, lane int) float64 {
		i := k/CellSide*stride + (v*Lanes+lane)*CellSide + k%CellSide
		return math.Abs(float64(pix[i+1]) - math.Ceil((float64(pix[i])+float64(pix[i+stride]))/2))
	})
	channels := slices.Collect(slices.Chunk(colours, vectors))
	for _, size := range [][2]int{{100, 5}, {96, 4}, {70, 4}, {96, 3}} {
		width, height := size[0], size[1]
		CellColours(channels[0], channels[1], channels[2], pix[:3*width*height], width)
		for c, sums := range channels {
			requireEach(t, sums, CellSide*CellSide, func(v, k, lane int) float64 {
				x, y := min((v*Lanes+lane)*CellSide+k%CellSide, width-1), min(k/CellSide, height-1)
				return float64(pix[3*(y*width+x)+c])
			})
		}
	}
}

func TestLog2(t *testing.T) {
	x := make([]Vec, 600)
	for i := range Floats(x) {
		Floats(x)[i] = float32(i)
	}
	Log2(x, 0.25)
	for i, got := range Floats(x) {
		require.InDelta(t, math.Log2(float64(i)+0.25), got, 0.002)
	}
}

func TestBlur(t *testing.T) {
	forSizes(func(rng *rand.Rand, m, _ int) {
		dst, terms := make([]Vec, m), [][]Vec{random(rng, m), random(rng, m), random(rng, m)}
		Blur(Floats(dst), Floats(terms[0]), Floats(terms[1]), Floats(terms[2]))
		requireEach(t, dst, 3, func(i, j, l int) float64 { return product([]float32{0.25, 0.5, 0.25}[j], terms[j][i][l]) })
	})
}
