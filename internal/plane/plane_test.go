package plane

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/internal/simd"
)

// forPlanes covers sizes that are odd, that fill no vector, and that are smaller than the filters.
func forPlanes(test func(w *Workspace, src *Plane, at func(x, y int) float64)) {
	rng := rand.New(rand.NewPCG(1, 2))
	var w Workspace
	for _, size := range [][2]int{{70, 9}, {1, 1}, {2, 31}, {8, 8}, {17, 3}, {33, 40}} {
		var src Plane
		src.Reset(size[0], size[1])
		Fill(src.Pix, float32(math.NaN())) // the padding must not count
		for y := range src.Height {
			for x := range src.Width {
				src.Row(y)[x] = float32(rng.IntN(256))
			}
		}
		test(&w, &src, func(x, y int) float64 { return float64(src.Row(mirror(y, src.Height))[mirror(x, src.Width)]) })
	}
}

func requirePlane(t *testing.T, got *Plane, width, height int, want func(x, y int) float64) {
	t.Helper()
	require.Equal(t, [2]int{width, height}, [2]int{got.Width, got.Height})
	for y := range height {
		for x, v := range got.Row(y) {
			require.InDelta(t, want(x, y), v, 1e-3, "at (%d, %d) of %d×%d", x, y, width, height)
		}
	}
}

func weighted(at func(x, y int) float64, taps []Tap, step int) func(x, y int) float64 {
	return func(x, y int) (sum float64) {
		for _, tap := range taps {
			sum += float64(tap.Weight) * at(step*x+tap.X, step*y+tap.Y)
		}
		return sum
	}
}

func TestFilters(t *testing.T) {
	forPlanes(func(w *Workspace, src *Plane, at func(x, y int) float64) {
		var dst Plane
		for _, taps := range [][]Tap{Gaussian(3, 1, 0), Gaussian(1, 0, 1), Box(5, 5, -5)} {
			w.Clamp(&dst, src, 0, 255)
			w.Filter(&dst, &dst, taps)
			requirePlane(t, &dst, src.Width, src.Height, weighted(at, taps, 1))
		}
		w.Clamp(&dst, src, 50, 99)
		requirePlane(t, &dst, src.Width, src.Height, func(x, y int) float64 { return min(max(at(x, y), 50), 99) })
		w.Dilate(&dst, src, 6)
		requirePlane(t, &dst, src.Width, src.Height, func(x, y int) (largest float64) {
			for i := range 13 * 13 {
				largest = max(largest, at(x+i%13-6, y+i/13-6))
			}
			return largest
		})
	})
}

func TestHalving(t *testing.T) {
	var taps []Tap
	for i := range 16 {
		taps = append(taps, Tap{i%4 - 1, i/4 - 1, halving[i%4] * halving[i/4]})
	}
	forPlanes(func(w *Workspace, src *Plane, at func(x, y int) float64) {
		var dst Plane
		width, height := (src.Width+1)/2, (src.Height+1)/2
		w.Halve(&dst, src)
		requirePlane(t, &dst, width, height, weighted(at, taps, 2))

		var pix []uint8
		for i := range src.Width * src.Height {
			pix = append(pix, uint8(at(i%src.Width, i/src.Width)))
		}
		w.HalveBytes(&dst, pix, src.Width, src.Height)
		requirePlane(t, &dst, width, height, weighted(at, taps, 2))

		w.SlideHalved(&dst, src, taps, func(row, window []float32, offsets []int32) {
			simd.WeightedSum(row, window, offsets[:4], halving[:])
		})
		requirePlane(t, &dst, width, height, func(x, y int) float64 { return 8 * weighted(at, taps[:4], 2)(x, y) })

		w.Pool(&dst, src, simd.Smaller)
		requirePlane(t, &dst, width, height, func(x, y int) float64 {
			return min(at(2*x, 2*y), at(2*x+1, 2*y), at(2*x, 2*y+1), at(2*x+1, 2*y+1))
		})
	})
}

func TestEnlargeInterpolatesBetweenWholePixels(t *testing.T) {
	forPlanes(func(w *Workspace, src *Plane, at func(x, y int) float64) {
		var dst Plane
		w.Enlarge(&dst, src, 4*src.Width, 3*src.Height)
		requirePlane(t, &dst, 4*src.Width, 3*src.Height, func(x, y int) float64 {
			left, across := math.Modf(max(float64(x-2)/4, 0))
			top, down := math.Modf(max(float64(y-1)/3, 0))
			row := func(y int) float64 { return (1-across)*at(int(left), y) + across*at(int(left)+1, y) }
			return (1-down)*row(int(top)) + down*row(int(top)+1)
		})
	})
}
