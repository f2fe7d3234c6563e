package teach

import (
	"image"
	"math"

	"streamcode/plugins"
)

// Limits on a stroke.
const (
	maxRadius = 512
	maxPoints = 20_000
	maxOffset = 1 << 24 // of a point from the frame's corner
)

// A Stroke gives a class to whole blocks, and to the pixels under a round brush.
// The class "" erases them.
type Stroke struct {
	Class  string `json:"class"`
	Blocks []int  `json:"blocks"`

	Path   [][2]float64 `json:"path"` // of the brush's centre; the first pixel's middle is at 0.5, 0.5
	Radius float64      `json:"radius"`
}

func (s *Stroke) check(grid plugins.Grid) error {
	for _, block := range s.Blocks {
		if block < 0 || block >= grid.Len() {
			return refuse("the frame has blocks 0 to %d, and no block %d", grid.Len()-1, block)
		}
	}
	if len(s.Path) > maxPoints || len(s.Path) > 0 && !(s.Radius >= 0.5 && s.Radius <= maxRadius) {
		return refuse("a path has at most %d points, and a radius of 0.5 to %d pixels", maxPoints, maxRadius)
	}
	for _, point := range s.Path {
		if !(math.Hypot(point[0], point[1]) < maxOffset) {
			return refuse("the point %v is far outside the frame", point)
		}
	}
	if s.Class == "" {
		return nil
	}
	return checkName(s.Class)
}

func (s *Stroke) draw(mask *image.Gray, value uint8) {
	grid := plugins.Grid{Width: mask.Rect.Dx(), Height: mask.Rect.Dy()}
	for _, block := range s.Blocks {
		box := cell(grid, block)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			fill(mask.Pix[y*mask.Stride:][box.Min.X:box.Max.X], value)
		}
	}
	// The finest brush still reaches the pixel that it is over, wherever in that it is.
	radius := max(s.Radius, math.Sqrt2/2)
	for i, to := range s.Path {
		drawSegment(mask, s.Path[max(i-1, 0)], to, radius, value)
	}
}

// drawSegment sets the pixels whose middles lie within radius of the line from a to b.
func drawSegment(mask *image.Gray, a, b [2]float64, radius float64, value uint8) {
	box := image.Rect(int(a[0]), int(a[1]), int(b[0]), int(b[1])).Inset(-int(radius) - 2).Intersect(mask.Rect)
	dx, dy := b[0]-a[0], b[1]-a[1]
	squaredLength := max(dx*dx+dy*dy, 1e-12)
	covers := func(column, row int) bool {
		x, y := float64(column)+0.5-a[0], float64(row)+0.5-a[1]
		along := min(max((x*dx+y*dy)/squaredLength, 0), 1)
		x, y = x-along*dx, y-along*dy
		return x*x+y*y <= radius*radius
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		left, right := box.Min.X, box.Max.X // the shape is convex, so its ends suffice
		for left < right && !covers(left, y) {
			left++
		}
		for left < right && !covers(right-1, y) {
			right--
		}
		fill(mask.Pix[y*mask.Stride:][left:right], value)
	}
}
