package plane

import (
	"iter"

	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// halving is the filter that makes one number of four, centred between the middle two.
var halving = [4]float32{1.0 / 8, 3.0 / 8, 3.0 / 8, 1.0 / 8}

// Halve sets dst to src, blurred a little and at half the size, rounded up.
func (w *Workspace) Halve(dst, src *Plane) {
	w.halve(dst, src.Width, src.Height, func(sums []float32, rows [4]int) {
		w.offsets = w.offsets[:0]
		for _, y := range rows {
			w.offsets = append(w.offsets, int32(y*src.Stride))
		}
		simd.WeightedSum(sums[:src.Stride], src.Pix, w.offsets, halving[:])
	})
}

// HalveBytes is like Halve for a grey image, whose rows have no padding.
func (w *Workspace) HalveBytes(dst *Plane, pix []uint8, width, height int) {
	w.halve(dst, width, height, func(sums []float32, rows [4]int) {
		clear(sums)
		for k, y := range rows {
			simd.AddBytes(sums, pix[y*width:][:width], halving[k])
		}
	})
}

// halve takes a function that applies the halving filter down four rows.
func (w *Workspace) halve(dst *Plane, width, height int, sumRows func(sums []float32, rows [4]int)) {
	dst.Reset((width+1)/2, (height+1)/2)
	half := dst.Stride + simd.Lanes
	w.window = scratch.Resize(w.window, 4*half)
	sums, split := w.window[:2*half], w.window[2*half:]
	for y := range dst.Height {
		sumRows(sums[1:], [4]int{mirror(2*y-1, height), 2 * y, mirror(2*y+1, height), mirror(2*y+2, height)})
		mirrorEnds(sums, 1, width)
		simd.Deinterleave(split[:half], split[half:], sums)
		w.offsets = append(w.offsets[:0], 0, int32(half), 1, int32(half)+1)
		simd.WeightedSum(dst.Run(y), split, w.offsets, halving[:])
	}
}

// Pool sets dst to src at half the size, rounded up. Each number stands for
// 2×2, which pick joins two at a time, as simd.Larger does.
func (w *Workspace) Pool(dst, src *Plane, pick func(dst, a, b []float32)) {
	dst.Reset((src.Width+1)/2, (src.Height+1)/2)
	w.window = scratch.Resize(w.window, 3*dst.Stride)
	joined, odd := w.window[:2*dst.Stride], w.window[2*dst.Stride:]
	for y := range dst.Height {
		pick(joined[:src.Stride], src.Run(2*y), src.Run(mirror(2*y+1, src.Height)))
		mirrorEnds(joined, 0, src.Width)
		simd.Deinterleave(dst.Run(y), odd, joined)
		pick(dst.Run(y), dst.Run(y), odd)
	}
}

// SlideHalved is like Slide, but takes only the even rows and columns of src,
// so dst gets half its size, rounded up. Taps reach at most two columns each way.
func (w *Workspace) SlideHalved(dst, src *Plane, taps []Tap, kernel func(row, window []float32, offsets []int32)) {
	const reach = 2
	dst.Reset((src.Width+1)/2, (src.Height+1)/2)
	// Each row of w.rows holds the even columns, and then the odd ones.
	half := dst.Stride + simd.Lanes
	w.rows.Reset(2*half, src.Height)
	w.window = scratch.Resize(w.window, 2*half)
	for y := range src.Height {
		copy(w.window[reach:], src.Row(y))
		mirrorEnds(w.window, reach, src.Width)
		simd.Deinterleave(w.rows.Run(y)[:half], w.rows.Run(y)[half:], w.window)
	}
	w.offsets = scratch.Resize(w.offsets, len(taps))
	for y := range dst.Height {
		for k, tap := range taps {
			x := tap.X + reach
			w.offsets[k] = int32(mirror(2*y+tap.Y, src.Height)*w.rows.Stride + x%2*half + x/2)
		}
		kernel(dst.Run(y), w.rows.Pix, w.offsets)
	}
}

// Enlarge sets dst to src at the given size, as Enlarged yields it.
func (w *Workspace) Enlarge(dst, src *Plane, width, height int) {
	dst.Reset(width, height)
	for y, run := range w.Enlarged(src, width, height) {
		copy(dst.Run(y), run)
	}
}

// Enlarged yields the runs of src at the given size, by linear interpolation. Each
// number of src falls on a whole pixel if there is room, so peaks keep their height.
func (w *Workspace) Enlarged(src *Plane, width, height int) iter.Seq2[int, []float32] {
	return func(yield func(int, []float32) bool) {
		w.offsets = scratch.Resize(w.offsets, width)
		w.weights = scratch.Resize(w.weights, width)
		for x := range width {
			before, share := between(x, width, src.Width)
			w.offsets[x], w.weights[x] = int32(before), share
		}
		w.rows.Reset(width, 3)
		clear(w.rows.Pix)
		// The first two rows hold the latest even and odd rows of src, stretched.
		stretched, blend := [2]int{-1, -1}, w.rows.Run(2)
		run := func(y int) []simd.Vec {
			if stretched[y%2] != y {
				stretched[y%2] = y
				w.stretch(w.rows.Row(y%2), src.Row(y))
			}
			return simd.Vecs(w.rows.Run(y % 2))
		}
		for y := range height {
			before, share := between(y, height, src.Height)
			rest, part := simd.Broadcast(1-share), simd.Broadcast(share)
			simd.Combine(simd.Vecs(blend), &rest, run(before), &part, run(min(before+1, src.Height-1)))
			if !yield(y, blend) {
				return
			}
		}
	}
}

func (w *Workspace) stretch(dst, src []float32) {
	weights := w.weights[:len(dst)]
	for x, before := range w.offsets[:len(dst)] {
		a, b := src[before], src[min(int(before)+1, len(src)-1)]
		dst[x] = a + weights[x]*(b-a)
	}
}

// between returns the last of few samples that lies at or before pixel i of
// many, and the share that the next one has in that pixel.
func between(i, many, few int) (before int, share float32) {
	pixelOf := func(sample int) int { return (2*sample + 1) * many / (2 * few) }
	before = i * few / many
	if pixelOf(before) > i {
		before--
	}
	if before < 0 {
		return 0, 0
	}
	return before, float32(i-pixelOf(before)) / float32(max(pixelOf(before+1)-pixelOf(before), 1))
}
