package simd

import "math"

// These kernels take whole vectors; the twins finish the rest.
var (
	addBytes     = addBytesGo
	roundToBytes = roundToBytesGo
)

// AddBytes adds weight·src[i] to sums[i].
func AddBytes(sums []float32, src []uint8, weight float32) {
	whole := len(src) &^ (Lanes - 1)
	addBytes(sums[:whole], src[:whole], weight)
	addBytesGo(sums[whole:], src[whole:], weight)
}

func addBytesGo(sums []float32, src []uint8, weight float32) {
	sums = sums[:len(src)]
	for i, v := range src {
		sums[i] += weight * float32(v)
	}
}

// RoundToBytes rounds numbers from 0 to 255, with ties to even.
func RoundToBytes(dst []uint8, src []float32) {
	whole := len(dst) &^ (Lanes - 1)
	roundToBytes(dst[:whole], src[:whole])
	roundToBytesGo(dst[whole:], src[whole:])
}

func roundToBytesGo(dst []uint8, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] = uint8(math.RoundToEven(float64(v)))
	}
}
