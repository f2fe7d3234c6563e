package simd

import "slices"

// These kernels take at least four vectors.
var (
	gather  = gatherGo
	scatter = scatterGo
)

// Gather moves eight runs of numbers into lanes: dst[i][l] = src[starts[l]+i].
func Gather(dst []Vec, src []float32, starts Ints) {
	for _, start := range starts {
		_ = src[start:][:len(dst)]
	}
	if len(dst) < 4 {
		gatherGo(dst, src, starts)
		return
	}
	gather(dst, src, starts)
}

func gatherGo(dst []Vec, src []float32, starts Ints) {
	for l, start := range starts {
		for i, x := range src[start:][:len(dst)] {
			dst[i][l] = x
		}
	}
}

// LoadRows moves up to eight rows of length len(dst) from the front of rows into
// lanes, and returns how many. The last one fills any lanes that are left.
func LoadRows(dst []Vec, rows []float32) int {
	n := min(Lanes, len(rows)/len(dst))
	var starts Ints
	for lane := range starts {
		starts[lane] = int32(min(lane, n-1) * len(dst))
	}
	Gather(dst, rows, starts)
	return n
}

// AppendRows appends the first n lanes of src to dst, as rows.
func AppendRows(dst []float32, src []Vec, n int) []float32 {
	dst = slices.Grow(dst, Lanes*len(src))
	if rows := dst[len(dst):][:Lanes*len(src)]; len(src) < 4 {
		scatterGo(rows, src)
	} else {
		scatter(rows, src)
	}
	return dst[:len(dst)+n*len(src)]
}

func scatterGo(dst []float32, src []Vec) {
	for lane := range Lanes {
		Lane(dst[lane*len(src):][:len(src)], src, lane)
	}
}

// Lane copies one lane of src to dst.
func Lane[T float32 | float64](dst []T, src []Vec, lane int) {
	src = src[:len(dst)]
	for i := range dst {
		dst[i] = T(src[i][lane%Lanes])
	}
}

// SetLane copies src to one lane of dst.
func SetLane[T float32 | float64](dst []Vec, src []T, lane int) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i][lane%Lanes] = float32(x)
	}
}
