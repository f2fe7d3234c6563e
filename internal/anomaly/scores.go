package anomaly

import (
	"slices"

	"streamcode/internal/plane"
	"streamcode/internal/simd"
)

// scan sets scores to those of p's cells. If asked, it also returns the excess
// of each signal at each place.
func (s *Scanner) scan(scores *plane.Plane, m *Model, p *Picture, limit float32, summarise bool) (excesses table) {
	s.load(p, m.Colour)
	fine := &s.tracer.fine
	s.findExcesses(scores, fine, m, p, summarise)
	if summarise {
		excesses = m.excesses(&s.summary)
	}

	share, evidence := float32(0), make([]float32, numPlaces)
	if m.Evidence != nil {
		share, evidence = evidenceShare, m.evidence(excesses)
	}
	toScore := func(place int) (gain, offset float32) {
		return (1 - share) / (limit + baseline), Score(share*max(evidence[place], leastEvidence), limit)
	}
	for _, excess := range []*plane.Plane{scores, fine} {
		s.cells.Add(excess, &s.hidden)
		clear(excess.Pix)
		s.raise(excess, &s.cells, toScore)
	}
	return excesses
}

// findExcesses sets all to the largest excess of any signal in each cell of the loaded
// picture, and fine to that of the signals that are not coarse. If asked, it fills in s.summary.
func (s *Scanner) findExcesses(all, fine *plane.Plane, m *Model, p *Picture, summarise bool) {
	all.Reset(s.size())
	plane.Fill(all.Pix, m.Exposure.leastExcess(s.exposure()))
	fine.Copy(all)
	s.summary = Summary{peaks: s.summary.peaks[:0]}
	index := 0
	s.measure(m, p, func(sig signal) {
		if summarise {
			s.addPeaks(&s.summary, sig)
		}
		dst := fine
		if sig.coarse {
			dst = all
		}
		gain := sig.sign / m.divisor(index, sig.traits, sig.spread)
		levels, units := m.Levels[index*numPlaces:], m.Units[index*numPlaces:]
		s.raise(dst, sig.values, func(place int) (float32, float32) {
			return gain / units[place], -(gain*sig.centre + levels[place]) / units[place]
		})
		index++
	})
	simd.Larger(all.Pix, all.Pix, fine.Pix)
}

// raise lifts each cell of dst to gain·src + offset if that is higher, with the
// gain and offset of the cell's place.
func (s *Scanner) raise(dst, src *plane.Plane, at func(place int) (gain, offset float32)) {
	cols, rows := s.size()
	s.rows.Reset(cols, 2)
	clear(s.rows.Pix)
	gains, offsets := s.rows.Run(0), s.rows.Run(1)
	for placeY := range placesPerSide {
		for placeX := range placesPerSide {
			gain, offset := at(placeY*placesPerSide + placeX)
			for x := firstCell(placeX, cols); x < firstCell(placeX+1, cols); x++ {
				gains[x], offsets[x] = gain, offset
			}
		}
		for y := firstCell(placeY, rows); y < firstCell(placeY+1, rows); y++ {
			simd.Raise(dst.Run(y), src.Run(y), gains, offsets)
		}
	}
}

// largest returns the largest of some scores.
func (s *Scanner) largest(scores *plane.Plane) float32 {
	s.rows.Reset(scores.Width, 1)
	clear(s.rows.Pix)
	for y := range scores.Height {
		simd.Larger(s.rows.Pix, s.rows.Pix, scores.Run(y))
	}
	return slices.Max(s.rows.Row(0))
}
