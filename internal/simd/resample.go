package simd

// A Resampling makes each pixel of a new line from the pixels of an old line
// that it covers, as their mean by area.
type Resampling struct {
	oldLen, taps int
	firsts       []int32   // for each new pixel, the first of taps old ones
	shares       []float32 // of each of those; zero where it covers fewer
}

// NewResampling prepares to turn lines of oldLen pixels into lines of newLen.
func NewResampling(newLen, oldLen int) Resampling {
	// In these units an old pixel is newLen long, and a new one oldLen.
	taps := 0
	for i := range newLen {
		taps = max(taps, ((i+1)*oldLen-1)/newLen-i*oldLen/newLen+1)
	}
	r := Resampling{oldLen, taps, make([]int32, newLen), make([]float32, 0, newLen*taps)}
	for i := range newLen {
		start, end := i*oldLen, (i+1)*oldLen
		first := min(start/newLen, oldLen-taps)
		r.firsts[i] = int32(first)
		for j := first; j < first+taps; j++ {
			overlap := min(end, (j+1)*newLen) - max(start, j*newLen)
			r.shares = append(r.shares, float32(max(overlap, 0))/float32(oldLen))
		}
	}
	return r
}

// Shares returns the share in new pixel i of each old pixel from first on. Some may be zero.
func (r Resampling) Shares(i int) (first int, shares []float32) {
	return int(r.firsts[i]), r.shares[i*r.taps:][:r.taps]
}

// Apply resamples a line in each lane. A pixel has 1 or 3 channels, a vector each.
func (r Resampling) Apply(dst, src []Vec, channels int) {
	resample(dst[:len(r.firsts)*channels], src[:r.oldLen*channels], channels, r.firsts, r.shares, r.taps)
}

var resample = resampleGo

func resampleGo(dst, src []Vec, channels int, firsts []int32, shares []float32, taps int) {
	clear(dst)
	for i, first := range firsts {
		for k, share := range shares[i*taps:][:taps] {
			axpy(Floats(dst[i*channels:][:channels]), share, Floats(src[(int(first)+k)*channels:]))
		}
	}
}
