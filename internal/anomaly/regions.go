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
}

// A tracer finds the regions of a map of scores, one at a time.
type tracer struct {
	work    plane.Workspace
	scores  *plane.Plane
	bounds  image.Rectangle // of the picture
	nearby  plane.Plane     // the highest score around each cell
	taken   []bool
	members []point // of the latest region
	outline []point // those members that lie within its outline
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
	const reach = 8 // cells
	t.scores, t.bounds = scores, image.Rect(0, 0, p.Width, p.Height)
	t.work.Dilate(&t.nearby, scores, reach)
	t.taken = scratch.Resize(t.taken, len(scores.Pix))
	clear(t.taken)
}

// grow returns the region of all cells above edge that touch the first one,
// directly or through each other.
//
// A strong flaw raises the scores well beyond itself, as every signal is blurred.
// The edge of a blurred step lies at half its height, so the outline holds the
// cells that have half the highest score nearby.
func (t *tracer) grow(first image.Point, edge float32) (region Region) {
	scores, stride := t.scores.Pix, t.scores.Stride
	t.taken[first.Y*stride+first.X] = true
	t.members, t.outline = append(t.members[:0], point{int32(first.X), int32(first.Y)}), t.outline[:0]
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
		if scores[y*stride+x] > region.Score {
			region.Score = scores[y*stride+x]
		}
	}

	least := min(0.7*region.Score, 1) // a clear defect has no need of cells that would pass
	low, high := t.bounds.Max, image.Point{}
	for _, cell := range t.members {
		i := int(cell.y)*stride + int(cell.x)
		if scores[i] < least || 2*scores[i] < min(t.nearby.Pix[i], region.Score) {
			continue
		}
		t.outline = append(t.outline, cell)
		left, top := int(cell.x)*Cell, int(cell.y)*Cell
		right, bottom := min(left+Cell, t.bounds.Max.X), min(top+Cell, t.bounds.Max.Y)
		region.Area += (right - left) * (bottom - top)
		low, high = image.Pt(min(low.X, left), min(low.Y, top)), image.Pt(max(high.X, right), max(high.Y, bottom))
	}
	region.Box = image.Rectangle{Min: low, Max: high}
	return region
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
