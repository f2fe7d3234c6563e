package points

// fieldBins is the size of a displacement field's histogram: 4×4×4.
const fieldBins = 64

// fieldHistogram counts a field's vectors in bins that are cut at −1, 0 and 1
// along each axis, x slowest. A vector of zeros is background, and is left out.
// The components are interleaved, or else lie in three planes.
func fieldHistogram(field []float64, interleaved bool) []float64 {
	voxels := len(field) / 3
	step, plane := 1, voxels
	if interleaved {
		step, plane = 3, 1
	}
	counts := make([]float64, fieldBins)
	for i := range voxels {
		x, y, z := field[i*step], field[i*step+plane], field[i*step+2*plane]
		if x != 0 || y != 0 || z != 0 {
			counts[16*quarter(x)+4*quarter(y)+quarter(z)]++
		}
	}
	return counts
}

func quarter(v float64) (bin int) {
	for _, cut := range [...]float64{-1, 0, 1} {
		if v >= cut {
			bin++
		}
	}
	return bin
}
