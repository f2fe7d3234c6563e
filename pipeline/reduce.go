package pipeline

import (
	"image"
	"iter"

	"streamcode/plugins"
)

// Reduction returns the scale at which a picture's longer side is at most
// maxSide, if that is positive, and its shorter side is still a block.
func Reduction(width, height, maxSide int) float64 {
	if maxSide <= 0 || max(width, height) <= maxSide {
		return 1
	}
	return max(float64(maxSide)/float64(max(width, height)), plugins.BlockSize/float64(min(width, height)))
}

// Reduced returns a picture's size after the Reduction.
func Reduced(size image.Point, maxSide int) image.Point {
	scale := Reduction(size.X, size.Y, maxSide)
	return image.Pt(int(float64(size.X)*scale+0.5), int(float64(size.Y)*scale+0.5))
}

// reduce applies the Reduction to f. It averages over areas, as package media
// does for the pictures that a model is taught from.
func (f *Frame) reduce(maxSide int) {
	from, size := f.Image, image.Pt(f.Image.Width, f.Image.Height)
	to := Reduced(size, maxSide)
	if to == size {
		return
	}
	f.Image = averaged(from, to.X, to.Y)
	if f.Alpha != nil {
		from.Format, from.Pix = plugins.Grey, f.Alpha
		f.Alpha = averaged(from, f.Image.Width, f.Image.Height).Pix
	}
}

func averaged(from plugins.Image, width, height int) (to plugins.Image) {
	to.Reset(from.Format, width, height)
	channels, sums := from.Format.Channels(), make([]float32, from.Stride())
	for y := range height {
		clear(sums)
		for row, share := range covered(y, height, from.Height) {
			for i, v := range from.Pix[row*len(sums):][:len(sums)] {
				sums[i] += share * float32(v)
			}
		}
		for x := range width {
			pixel := [3]float32{0.5, 0.5, 0.5}
			for column, share := range covered(x, width, from.Width) {
				for c, sum := range sums[column*channels:][:channels] {
					pixel[c] += share * sum
				}
			}
			for c, v := range pixel[:channels] {
				to.Pix[(y*width+x)*channels+c] = uint8(v)
			}
		}
	}
	return to
}

// covered yields those of many pixels that pixel i of few covers, each with its share of i.
func covered(i, few, many int) iter.Seq2[int, float32] {
	return func(yield func(int, float32) bool) {
		start, end, unit := i*many, (i+1)*many, 1/float32(many)
		for j := start / few; j*few < end; j++ {
			if !yield(j, unit*float32(min(end, (j+1)*few)-max(start, j*few))) {
				return
			}
		}
	}
}
