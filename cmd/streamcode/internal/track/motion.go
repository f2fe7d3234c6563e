package track

import (
	"image"
	"math"

	"gonum.org/v1/gonum/floats"

	"streamcode/plugins"
)

const (
	maxShift       = 768 // pixels between two frames
	minCorrelation = 0.6 // of two profiles of one surface
)

// A motion measures how far a picture has moved since the one before. The sums
// of a picture's columns move with it sideways, and those of its rows up and
// down, so two searches along a line do for one over the plane.
type motion struct {
	columns, rows []float64 // of the last picture
}

// measure returns the shift from the last picture to img, and whether the two show the same surface.
func (m *motion) measure(img *plugins.Image) (shift image.Point, related bool) {
	columns, rows := profiles(img)
	x, matchX := align(m.columns, columns)
	y, matchY := align(m.rows, rows)
	m.columns, m.rows = columns, rows
	return image.Pt(x, y), matchX || matchY
}

// profiles returns the slopes of the sums of img's columns and rows, in grey or green.
// Slopes are blind to uneven light, which does not move with the belt.
func profiles(img *plugins.Image) (columns, rows []float64) {
	columnSums, rowSums := make([]int, img.Width), make([]int, img.Height)
	channels := img.Format.Channels()
	for y := range rowSums {
		row, sum := img.Pix[y*img.Stride()+channels/2:], 0
		for x := range columnSums {
			v := int(row[x*channels])
			columnSums[x] += v
			sum += v
		}
		rowSums[y] = sum
	}
	return slopes(columnSums), slopes(rowSums)
}

func slopes(sums []int) []float64 {
	const span = 2 // wide enough to survive a shift of half a pixel
	d := make([]float64, len(sums)-span)
	for i := range d {
		d[i] = float64(sums[i+span] - sums[i])
	}
	return d
}

// align returns the shift at which two profiles agree best, or zero and false if they agree at none.
func align(before, after []float64) (shift int, ok bool) {
	n := len(after)
	if len(before) != n {
		return 0, false
	}
	const tie = 0.005 // of the periods of a pattern, the nearest wins
	best := minCorrelation
	for distance := 0; distance <= min(2*n/3, maxShift); distance++ {
		if c := correlation(before[:n-distance], after[distance:]); c > best+tie {
			best, shift = c, distance
		}
		if c := correlation(before[distance:], after[:n-distance]); c > best+tie {
			best, shift = c, -distance
		}
	}
	return shift, best > minCorrelation
}

// correlation returns the cosine between two vectors, or 0 if either is zero.
func correlation(a, b []float64) float64 {
	return floats.Dot(a, b) / max(math.Sqrt(floats.Dot(a, a)*floats.Dot(b, b)), 1)
}
