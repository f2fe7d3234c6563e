package simd

// YUVWeights turn video samples into colours. All but Black are in units of 2⁻¹³.
type YUVWeights struct {
	Black                       int16 // the luma of black
	Luma                        int16
	BlueU, GreenU, GreenV, RedV int16
}

// This kernel takes whole vectors of 32 pixels; the twin finishes the rest.
var bgrFromYUV = bgrFromYUVGo

// BGRFromYUV converts a row of luma, in which each two pixels share a sample of u and of v.
// Each product is rounded down on its own.
func BGRFromYUV(dst, luma, u, v []uint8, w *YUVWeights) {
	whole, shared := len(luma)&^31, (len(luma)+1)/2
	dst, u, v = dst[:3*len(luma)], u[:shared], v[:shared]
	bgrFromYUV(dst, luma[:whole], u, v, w)
	bgrFromYUVGo(dst[3*whole:], luma[whole:], u[whole/2:], v[whole/2:], w)
}

func bgrFromYUVGo(dst, luma, u, v []uint8, w *YUVWeights) {
	weigh := func(sample uint8, zero, weight int16) int { return (int(sample) - int(zero)) * int(weight) >> 13 }
	clamp := func(x int) uint8 { return uint8(min(max(x, 0), 255)) }
	for i := range luma {
		grey, pixel := weigh(luma[i], w.Black, w.Luma), dst[3*i:][:3]
		pixel[0] = clamp(grey + weigh(u[i/2], 128, w.BlueU))
		pixel[1] = clamp(grey + weigh(u[i/2], 128, w.GreenU) + weigh(v[i/2], 128, w.GreenV))
		pixel[2] = clamp(grey + weigh(v[i/2], 128, w.RedV))
	}
}
