package simd

import "math"

var (
	arc   = arcGo
	roots = rootsGo
)

// Arc sets dst[i] to θ/sin θ, where cos[i] is cos θ and above −1.
func Arc(dst, cos []Vec) { arc(dst[:len(cos)], cos) }

func arcGo(dst, cos []Vec) {
	out := Floats(dst)
	for i, c := range Floats(cos) {
		out[i] = 1
		if c := float64(c); c < 1 {
			out[i] = float32(math.Acos(c) / math.Sqrt(1-c*c))
		}
	}
}

// Roots sets x[i] to √(scale·(x[i]+offset)).
func Roots(x []float32, offset, scale float32) {
	roots(Vecs(x), offset, scale)
	rootEach(x[len(x)&^(Lanes-1):], offset, scale)
}

func rootsGo(x []Vec, offset, scale float32) { rootEach(Floats(x), offset, scale) }

func rootEach(x []float32, offset, scale float32) {
	for i, v := range x {
		x[i] = sqrt(scale * (v + offset))
	}
}
