package main

import (
	"math"
	"math/cmplx"

	"streamcode/plugins"
)

const side = plugins.BlockSize

// A block holds brightness from 0 to 1, less its mean.
type block [side][side]float64

func (b *block) load(pix []uint8, stride int) (mean float64) {
	sum := 0
	for y := range side {
		for _, v := range pix[y*stride:][:side] {
			sum += int(v)
		}
	}
	mean = float64(sum) / (255 * side * side)
	for y := range side {
		for x, v := range pix[y*stride:][:side] {
			b[y][x] = float64(v)*(1.0/255) - mean
		}
	}
	return mean
}

// A filter is a complex wave under a round Gaussian, and so the product of two 1-D filters.
type filter struct {
	across, down []complex128
	centres      []int // every other position at which it fits in a block: its magnitude is smooth
}

// newFilter returns the filter whose wave runs at the angle π·turn.
func newFilter(wavelength int, turn float64) filter {
	var f filter
	radius, sigma, frequency := wavelength, float64(wavelength)/2, 2*math.Pi/float64(wavelength)
	sin, cos := math.Sincos(math.Pi * turn)
	for t := -float64(radius); t <= float64(radius); t++ {
		weight := math.Exp(-t*t/(2*sigma*sigma)) / (sigma * math.Sqrt(2*math.Pi))
		f.across = append(f.across, cmplx.Rect(weight, frequency*cos*t))
		f.down = append(f.down, cmplx.Rect(weight, frequency*sin*t))
	}
	for centre := radius; centre < side-radius; centre += 2 {
		f.centres = append(f.centres, centre)
	}
	return f
}

// appendResponses appends the magnitude of the response at each pair of centres, row by row.
func (f *filter) appendResponses(dst []float64, b *block) []float64 {
	var columns [side / 2][side]complex128
	radius := len(f.across) / 2
	for y := range b {
		for i, x := range f.centres {
			var re, im float64
			for k, v := range b[y][x-radius:][:len(f.across)] {
				re, im = re+v*real(f.across[k]), im+v*imag(f.across[k])
			}
			columns[i][y] = complex(re, im)
		}
	}
	for _, y := range f.centres {
		for i := range f.centres {
			var sum complex128
			for k, v := range columns[i][y-radius:][:len(f.down)] {
				sum += v * f.down[k]
			}
			dst = append(dst, math.Sqrt(real(sum)*real(sum)+imag(sum)*imag(sum)))
		}
	}
	return dst
}
