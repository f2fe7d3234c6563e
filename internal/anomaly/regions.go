package anomaly

import (
	"image"
	"iter"
	"math"

	"streamcode/internal/plane"
	"streamcode/internal/scratch"
)

// A Region is a defect.
type Region struct {
	Box   image.Rectangle // around its outline, in pixels
	Area  int             // within its outline, in pixels
	Score float32         // that of its worst cell
	Kind  string          // that of the most similar marked defect, if there are any

	Appearance *Example // see Rules
}

// A tracer finds the regions of a map of scores, one at a time.
type tracer struct {
	work               plane.Workspace
	scores             *plane.Plane
	bounds             image.Rectangle // of the picture
	fine               plane.Plane     // the scores without the coarse signals
	nearby, fineNearby plane.Plane     // the highest of each around every cell
	core               plane.Plane     // the lowest score around every cell
	taken              []bool
	members            []run // of the latest region
	outline            []run // the parts of those that lie within its outline
}

// A run is the cells of row y from start up to end.
type run struct{ y, start, end int }

func (r run) in(p *plane.Plane) []float32 { return p.Row(r.y)[r.start:r.end] }

// regions yields a region for each cell above seed that is in none yet.
func (t *tracer) regions(scores *plane.Plane, p *Picture, seed, edge float32) iter.Seq[Region] {
	return func(yield func(Region) bool) {
		started := false
		for y := range scores.Height {
			for x, score := range scores.Row(y) {
				if score <= seed {
					continue
				}
				if !started {
					t.start(scores, p)
					started = true
				}
				if !t.taken[y*scores.Stride+x] && !yield(t.grow(image.Pt(x, y), min(edge, seed))) {
					return
				}
			}
		}
	}
}

func (t *tracer) start(scores *plane.Plane, p *Picture) {
	const reach, coreReach = 8, 4 // cells
	t.scores, t.bounds = scores, image.Rect(0, 0, p.Width, p.Height)
	t.work.Dilate(&t.nearby, scores, reach)
	t.work.Dilate(&t.fineNearby, &t.fine, reach)
	t.work.Erode(&t.core, scores, coreReach)
	t.taken = scratch.Resize(t.taken, len(scores.Pix))
	clear(t.taken)
}

// grow returns the region of all cells above edge that touch the first one,
// directly or through each other.
func (t *tracer) grow(first image.Point, edge float32) (region Region) {
	t.members = t.members[:0]
	t.takeRun(first.X, first.Y, edge)
	var finePeak float32
	for next := 0; next < len(t.members); next++ { //nolint:intrange // the members grow
		member := t.members[next]
		region.Score = highest(region.Score, member.in(t.scores))
		finePeak = highest(finePeak, member.in(&t.fine))
		if member.y > 0 {
			t.takeTouching(member, member.y-1, edge)
		}
		if member.y+1 < t.scores.Height {
			t.takeTouching(member, member.y+1, edge)
		}
	}
	t.trace(&region, finePeak)
	return region
}

// highest is several times as fast as slices.Max, which must look out for NaN.
func highest(peak float32, scores []float32) float32 {
	for _, score := range scores {
		if score > peak {
			peak = score
		}
	}
	return peak
}

// takeTouching adds to the region the runs of row y that touch one of its members.
func (t *tracer) takeTouching(member run, y int, edge float32) {
	scores, taken := t.scores.Row(y), t.taken[y*t.scores.Stride:]
	for x := max(member.start-1, 0); x < min(member.end+1, len(scores)); x++ {
		if !taken[x] && scores[x] > edge {
			x = t.takeRun(x, y, edge).end
		}
	}
}

// takeRun adds a cell to the region, with the free cells above edge on both its sides.
func (t *tracer) takeRun(x, y int, edge float32) run {
	scores, taken := t.scores.Row(y), t.taken[y*t.scores.Stride:]
	r := run{y: y, start: x, end: x + 1}
	for r.start > 0 && !taken[r.start-1] && scores[r.start-1] > edge {
		r.start--
	}
	for r.end < len(scores) && !taken[r.end] && scores[r.end] > edge {
		r.end++
	}
	setAll(taken[r.start:r.end])
	t.members = append(t.members, r)
	return r
}

func setAll(flags []bool) {
	for i := range flags {
		flags[i] = true
	}
}

// settle adds the latest region to dst if it is a defect. Where an example or
// the least area overrules its score, the scores of its cells follow.
func (t *tracer) settle(dst *Findings, region *Region, isDefect bool) {
	const justBelow, justAbove = 0.99, 1.01
	ceiling, gain := float32(math.MaxFloat32), float32(1)
	switch {
	case !isDefect && region.Score > 1:
		ceiling = justBelow
	case isDefect && region.Score <= 1:
		gain = justAbove / region.Score
	}
	if isDefect != (region.Score > 1) {
		for _, member := range t.members {
			scores := member.in(t.scores)
			for i, score := range scores {
				scores[i] = min(gain*score, ceiling)
			}
		}
		region.Score *= gain
	}
	if isDefect {
		dst.Regions = append(dst.Regions, *region)
		for _, r := range t.outline {
			setAll(dst.Flawed[r.y*t.scores.Width:][r.start:r.end])
		}
	}
}
