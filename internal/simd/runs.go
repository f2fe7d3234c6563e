package simd

import (
	"slices"
)

// The primitives below work along runs of numbers, such as the rows of an
// image. The length of dst must fill whole vectors.
var (
	weightedSum  = weightedSumGo
	deinterleave = deinterleaveGo
	larger       = largerGo
	smaller      = smallerGo
	raise        = raiseGo
	surprise     = surpriseGo
)

// checkOffsets panics unless src has a run of n numbers at every offset.
func checkOffsets(src []float32, offsets []int32, n int) {
	_ = src[slices.Min(offsets) : int(slices.Max(offsets))+n]
}

// WeightedSum sets dst[i] = Σₖ weights[k]·src[offsets[k]+i].
func WeightedSum(dst, src []float32, offsets []int32, weights []float32) {
	checkOffsets(src, offsets, len(dst))
	weightedSum(Vecs(dst), src, offsets, weights[:len(offsets)])
}

func weightedSumGo(dst []Vec, src []float32, offsets []int32, weights []float32) {
	clear(dst)
	for k, offset := range offsets {
		axpy(Floats(dst), weights[k], src[offset:])
	}
}

// Deinterleave sets even[i] = src[2i] and odd[i] = src[2i+1].
func Deinterleave(even, odd, src []float32) {
	deinterleave(Vecs(even), odd[:len(even)], src[:2*len(even)])
}

func deinterleaveGo(even []Vec, odd, src []float32) {
	for i := range odd {
		Floats(even)[i], odd[i] = src[2*i], src[2*i+1]
	}
}

// Larger sets dst[i] = max(a[i], b[i]). dst may be a or b.
func Larger(dst, a, b []float32) { larger(Vecs(dst), a[:len(dst)], b[:len(dst)]) }

func largerGo(dst []Vec, a, b []float32) {
	for i := range a {
		Floats(dst)[i] = max(a[i], b[i])
	}
}

// Smaller sets dst[i] = min(a[i], b[i]). dst may be a or b.
func Smaller(dst, a, b []float32) { smaller(Vecs(dst), a[:len(dst)], b[:len(dst)]) }

func smallerGo(dst []Vec, a, b []float32) {
	for i := range a {
		Floats(dst)[i] = min(a[i], b[i])
	}
}

// Raise sets dst[i] = max(dst[i], gains[i]·src[i] + offsets[i]).
func Raise(dst, src, gains, offsets []float32) {
	raise(Vecs(dst), src[:len(dst)], gains[:len(dst)], offsets[:len(dst)])
}

func raiseGo(dst []Vec, src, gains, offsets []float32) {
	for i, v := range Floats(dst) {
		Floats(dst)[i] = max(v, gains[i]*src[i]+offsets[i])
	}
}

const (
	// PatchDim is the number of differences between a 4×4 patch's pixels and its last one.
	PatchDim = 15
	// GaussianLen is the length of a Gaussian over such differences x, under which
	// Wx + b is standard normal. It holds b, and then the lower triangle of W, packed.
	GaussianLen = PatchDim + PatchDim*(PatchDim+1)/2
)

// Surprise sets dst[i] to ‖Wx + b‖² for the patch whose pixels are src[offsets[k]+i].
func Surprise(dst, src []float32, offsets *[PatchDim + 1]int32, gaussian []float32) {
	checkOffsets(src, offsets[:], len(dst))
	surprise(Vecs(dst), src, offsets[:], gaussian[:GaussianLen])
}

func surpriseGo(dst []Vec, src []float32, offsets []int32, gaussian []float32) {
	var x [PatchDim]float32
	for i := range Floats(dst) {
		var sum float32
		for row, y := range gaussian[:PatchDim] {
			x[row] = src[int(offsets[row])+i] - src[int(offsets[PatchDim])+i]
			for k, w := range gaussian[PatchDim+Triangle(row):][:row+1] {
				y += w * x[k]
			}
			sum += y * y
		}
		Floats(dst)[i] = sum
	}
}
