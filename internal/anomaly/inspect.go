package anomaly

import (
	"cmp"
	"slices"

	"streamcode/internal/plane"
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// Rules say what counts as a defect.
type Rules struct {
	Limit   float32 // the excess above which a region starts; see Model.Limit
	MinArea float64 // in pixels

	Appearances bool // asks for each Region.Appearance
}

// Findings are what Inspect makes of a picture. The zero value is ready for use.
type Findings struct {
	Score   float32     // that of the worst cell; above 1 exactly if there are Regions
	Scores  plane.Plane // of each cell
	Regions []Region    // worst first
	Flawed  []bool      // whether each cell lies within a region's outline, row by row
}

// Inspect scores each cell of p, and outlines its defects.
func (s *Scanner) Inspect(dst *Findings, m *Model, p *Picture, rules Rules) {
	describes := rules.Appearances || len(m.Examples) > 0
	excesses := s.scan(&dst.Scores, m, p, rules.Limit, describes || m.Evidence != nil)
	cols, rows := s.size()
	dst.Flawed = scratch.Resize(dst.Flawed, cols*rows)
	clear(dst.Flawed)
	dst.Regions = dst.Regions[:0]

	seed := m.weakestDefect(rules.Limit)
	for region := range s.tracer.regions(&dst.Scores, p, seed, edgeScore(rules.Limit)) {
		isDefect := region.Score > 1
		if describes {
			seen := s.exampleOf(&region, excesses, rules.Limit)
			if reviewed := m.reviewedLike(&seen); reviewed != nil {
				isDefect = reviewed.Review == Flawed
			}
			region.Kind, region.Appearance = m.kindOf(&seen), &seen
		}
		isDefect = isDefect && float64(region.Area) >= rules.MinArea
		s.tracer.settle(dst, &region, isDefect)
	}
	slices.SortStableFunc(dst.Regions, func(a, b Region) int { return cmp.Compare(b.Score, a.Score) })
	dst.Score = s.largest(&dst.Scores)
}

// edgeScore returns the score down to which a region grows.
func edgeScore(limit float32) float32 { return Score(limit/2, limit) }

// scan sets scores to those of p's cells. If asked, it also returns the excess
// of each signal at each place.
func (s *Scanner) scan(scores *plane.Plane, m *Model, p *Picture, limit float32, summarise bool) (excesses table) {
	s.load(p, m.Colour)
	scores.Reset(s.size())
	plane.Fill(scores.Pix, m.Exposure.leastExcess(s.exposure()))
	fine := &s.tracer.fine
	fine.Copy(scores)
	s.summary = Summary{peaks: s.summary.peaks[:0]}
	index := 0
	s.measure(m, p, func(sig signal) {
		if summarise {
			s.addPeaks(&s.summary, sig)
		}
		dst := fine
		if sig.coarse {
			dst = scores
		}
		gain := sig.sign / m.divisor(index, sig.traits, sig.spread)
		levels, units := m.Levels[index*numPlaces:], m.Units[index*numPlaces:]
		s.raise(dst, sig.values, func(place int) (float32, float32) {
			return gain / units[place], -(gain*sig.centre + levels[place]) / units[place]
		})
		index++
	})
	simd.Larger(scores.Pix, scores.Pix, fine.Pix)
	if summarise {
		excesses = m.excesses(&s.summary)
	}

	share, evidence := float32(0), make([]float32, numPlaces)
	if m.Evidence != nil {
		share, evidence = evidenceShare, m.evidence(excesses)
	}
	for _, p := range []*plane.Plane{scores, fine} {
		s.cells.Add(p, &s.hidden)
		clear(p.Pix)
		s.raise(p, &s.cells, func(place int) (float32, float32) {
			return (1 - share) / (limit + baseline), Score(share*max(evidence[place], leastEvidence), limit)
		})
	}
	return excesses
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
