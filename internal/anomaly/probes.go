package anomaly

import (
	"image"
	"math"
	"slices"

	"streamcode/internal/order"
	"streamcode/internal/plane"
)

// chooseProbes picks the cells that stand for the frame. They follow the R₂
// sequence, which covers a square evenly and falls in step with no weave.
func (s *Scanner) chooseProbes() {
	const wanted, stepX, stepY = 2048, 0.7548776662466927, 0.5698402909980532
	cols, rows := s.size()
	s.probes = s.probes[:0]
	for i := 0; i < 2*cols*rows && len(s.probes) < min(wanted, s.shown); i++ {
		_, x := math.Modf(float64(i) * stepX)
		_, y := math.Modf(float64(i) * stepY)
		cell := image.Pt(int(x*float64(cols)), int(y*float64(rows)))
		if s.hidden.Row(cell.Y)[cell.X] == 0 {
			s.probes = append(s.probes, cell)
		}
	}
	if len(s.probes) == 0 {
		s.probes = append(s.probes, image.Point{})
	}
}

// medianAndSpread estimates p's median, and its mean distance from that. p has
// the size of the cells, or of the level below.
func (s *Scanner) medianAndSpread(p *plane.Plane) (median, spread float32) {
	const enoughForMedian = 512
	scale := 1
	if p.Width > s.hidden.Width {
		scale = 2
	}
	s.probed = slices.Grow(s.probed[:0], len(s.probes))
	for _, cell := range s.probes {
		s.probed = append(s.probed, p.Pix[scale*(cell.Y*p.Stride+cell.X)])
	}
	median = float32(order.Median(s.probed[:min(len(s.probed), enoughForMedian)]))
	var sum float64
	for _, v := range s.probed {
		sum += math.Abs(float64(v - median))
	}
	return median, float32(sum / float64(len(s.probed)))
}
