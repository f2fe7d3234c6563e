package plane

import (
	"math"

	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// A Tap is one term of a filter: the weight of the neighbour at an offset.
type Tap struct {
	X, Y   int
	Weight float32
}

// Gaussian returns a blur with the given σ, in steps of (dx, dy).
func Gaussian(sigma float64, dx, dy int) []Tap {
	reach := int(math.Ceil(2.5 * sigma))
	var taps []Tap
	var sum float32
	for i := -reach; i <= reach; i++ {
		weight := float32(math.Exp(-float64(i*i) / (2 * sigma * sigma)))
		taps = append(taps, Tap{i * dx, i * dy, weight})
		sum += weight
	}
	for i := range taps {
		taps[i].Weight /= sum
	}
	return taps
}

// Box returns the mean of an odd number of neighbours, in steps of (dx, dy).
func Box(count, dx, dy int) []Tap {
	var taps []Tap
	for i := -count / 2; i <= count/2; i++ {
		taps = append(taps, Tap{i * dx, i * dy, 1 / float32(count)})
	}
	return taps
}

// Blur returns the two passes of a round Gaussian blur.
func Blur(sigma float64) [][]Tap { return [][]Tap{Gaussian(sigma, 0, 1), Gaussian(sigma, 1, 0)} }

// A Workspace holds the working memory of the operations that need some. They
// set their first argument. The zero value is ready for use.
type Workspace struct {
	window  []float32
	offsets []int32
	weights []float32
	rows    Plane
}

// Filter sets dst to src after each of the passes in turn. dst may be src.
func (w *Workspace) Filter(dst, src *Plane, passes ...[]Tap) {
	for _, taps := range passes {
		w.weights = w.weights[:0]
		for _, tap := range taps {
			w.weights = append(w.weights, tap.Weight)
		}
		w.Slide(dst, src, taps, func(row, window []float32, offsets []int32) {
			simd.WeightedSum(row, window, offsets, w.weights)
		})
		src = dst
	}
}

// Dilate sets dst to the largest number of src within reach, across and down. dst may be src.
func (w *Workspace) Dilate(dst, src *Plane, reach int) { w.extreme(dst, src, reach, simd.Larger) }

// Erode is like Dilate, for the smallest number.
func (w *Workspace) Erode(dst, src *Plane, reach int) { w.extreme(dst, src, reach, simd.Smaller) }

// extreme triples the width that it covers with each pass.
func (w *Workspace) extreme(dst, src *Plane, reach int, pick func(dst, a, b []float32)) {
	ofThree := func(row, window []float32, offsets []int32) {
		pick(row, window[offsets[0]:], window[offsets[1]:])
		pick(row, row, window[offsets[2]:])
	}
	for covered := 0; covered < reach; {
		step := min(2*covered+1, reach-covered)
		w.Slide(dst, src, Box(3, step, 0), ofThree)
		w.Slide(dst, dst, Box(3, 0, step), ofThree)
		src = dst
		covered += step
	}
}

// Slide calls kernel for each row of dst, which gets the size of src and may be
// src. The neighbours that taps[k] names for that row start at window[offsets[k]].
//
// The window is a ring of the rows in reach, with their ends mirrored, so it stays in the cache.
func (w *Workspace) Slide(dst, src *Plane, taps []Tap, kernel func(row, window []float32, offsets []int32)) {
	var reachX, reachY int
	for _, tap := range taps {
		reachX, reachY = max(reachX, tap.X, -tap.X), max(reachY, tap.Y, -tap.Y)
	}
	dst.Reset(src.Width, src.Height)
	margin := simd.Groups(reachX) * simd.Lanes
	stride, rows := src.Stride+2*margin, min(2*reachY+1, src.Height)
	w.window = scratch.Resize(w.window, stride*rows)
	w.offsets = scratch.Resize(w.offsets, len(taps))
	loaded := 0
	for y := range src.Height {
		for ; loaded <= min(y+reachY, src.Height-1); loaded++ {
			row := w.window[loaded%rows*stride:][margin-reachX : margin+src.Stride+reachX]
			copy(row[reachX:], src.Row(loaded))
			mirrorEnds(row, reachX, src.Width)
		}
		for k, tap := range taps {
			w.offsets[k] = int32(mirror(y+tap.Y, src.Height)%rows*stride + margin + tap.X)
		}
		kernel(dst.Run(y), w.window, w.offsets)
	}
}

// Clamp sets dst to src, limited to the range from low to high. dst may be src.
func (w *Workspace) Clamp(dst, src *Plane, low, high float32) {
	dst.Reset(src.Width, src.Height)
	w.rows.Reset(src.Width, 2)
	lows, highs := w.rows.Run(0), w.rows.Run(1)
	Fill(lows, low)
	Fill(highs, high)
	for y := range src.Height {
		simd.Larger(dst.Run(y), src.Run(y), lows)
		simd.Smaller(dst.Run(y), dst.Run(y), highs)
	}
}
