package anomaly

import (
	"cmp"
	"slices"

	"streamcode/internal/plane"
	"streamcode/internal/scratch"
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
