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
	members            []point // of the latest region
	outline            []point // those members that lie within its outline
}

// A point is a cell's column and row.
type point struct{ x, y int32 }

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
	scores, stride := t.scores.Pix, t.scores.Stride
	t.taken[first.Y*stride+first.X] = true
	t.members = append(t.members[:0], point{int32(first.X), int32(first.Y)})
	var finePeak float32
	for next := 0; next < len(t.members); next++ {
		x, y := int(t.members[next].x), int(t.members[next].y)
		left, right := max(x-1, 0), min(x+1, t.scores.Width-1)
		for row := max(y-1, 0); row <= min(y+1, t.scores.Height-1); row++ {
			for i := row*stride + left; i <= row*stride+right; i++ {
				if !t.taken[i] && scores[i] > edge {
					t.taken[i] = true
					t.members = append(t.members, point{int32(i - row*stride), int32(row)})
				}
			}
		}
		region.Score, finePeak = max(region.Score, scores[y*stride+x]), max(finePeak, t.fine.Pix[y*stride+x])
	}
	t.trace(&region, finePeak)
	return region
}

// trace sets the outline of the latest region, and its box and area.
//
// A strong flaw raises the scores well beyond itself, as every signal is blurred.
// The edge of a blurred step lies at half its height, so the outline holds the
// cells that have half the highest score nearby. Where the fine signals show the
// flaw, the coarse ones only fill in its middle.
func (t *tracer) trace(region *Region, finePeak float32) {
	low, high := t.bounds.Max, image.Point{}
	t.outline = t.outline[:0]
	for _, cell := range t.members {
		i := int(cell.y)*t.scores.Stride + int(cell.x)
		byFine := finePeak > 1 && standsOut(t.fine.Pix[i], t.fineNearby.Pix[i], finePeak)
		byCoarse := standsOut(t.scores.Pix[i], t.nearby.Pix[i], region.Score)
		if finePeak > 1 {
			byCoarse = t.core.Pix[i] > 1 && 2*t.core.Pix[i] >= t.nearby.Pix[i]
		}
		if !byFine && !byCoarse {
			continue
		}
		t.outline = append(t.outline, cell)
		left, top := int(cell.x)*Cell, int(cell.y)*Cell
		right, bottom := min(left+Cell, t.bounds.Max.X), min(top+Cell, t.bounds.Max.Y)
		region.Area += (right - left) * (bottom - top)
		low, high = image.Pt(min(low.X, left), min(low.Y, top)), image.Pt(max(high.X, right), max(high.Y, bottom))
	}
	region.Box = image.Rectangle{Min: low, Max: high}
}

// standsOut takes a cell's score, the highest nearby, and the highest of its region.
func standsOut(score, nearby, peak float32) bool {
	const weakShare = 0.7 // a clear defect has no need of cells that would pass, but a weak one has
	return (score > 1 || score >= weakShare*peak) && (2*score >= nearby || 2*score >= peak)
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
		for _, cell := range t.members {
			score := &t.scores.Row(int(cell.y))[cell.x]
			*score = min(gain**score, ceiling)
		}
		region.Score *= gain
	}
	if isDefect {
		dst.Regions = append(dst.Regions, *region)
		for _, cell := range t.outline {
			dst.Flawed[int(cell.y)*t.scores.Width+int(cell.x)] = true
		}
	}
}
