package anomaly

import (
	"image"
)

// trace sets the outline of the latest region, and its box and area.
func (t *tracer) trace(region *Region, finePeak float32) {
	t.outline = t.outline[:0]
	for _, member := range t.members {
		t.traceRun(member, region.Score, finePeak)
	}
	for _, r := range t.outline {
		box := image.Rect(r.start*Cell, r.y*Cell, r.end*Cell, (r.y+1)*Cell).Intersect(t.bounds)
		region.Box = region.Box.Union(box)
		region.Area += box.Dx() * box.Dy()
	}
}

// traceRun adds to the outline those parts of a member that lie within it.
//
// A strong flaw raises the scores well beyond itself, as every signal is blurred.
// The edge of a blurred step lies at half its height, so the outline holds the
// cells that have half the highest score nearby. Where the fine signals show the
// flaw, the coarse ones only fill in its middle.
func (t *tracer) traceRun(member run, peak, finePeak float32) {
	scores, nearby, core := member.in(t.scores), member.in(&t.nearby), member.in(&t.core)
	fine, fineNearby := member.in(&t.fine), member.in(&t.fineNearby)
	within := func(i int) bool {
		if finePeak <= 1 {
			return standsOut(scores[i], nearby[i], peak)
		}
		inMiddle := core[i] > 1 && 2*core[i] >= nearby[i]
		return inMiddle || standsOut(fine[i], fineNearby[i], finePeak)
	}
	for i := 0; i < len(scores); i++ {
		first := i
		for i < len(scores) && within(i) {
			i++
		}
		if i > first {
			t.outline = append(t.outline, run{y: member.y, start: member.start + first, end: member.start + i})
		}
	}
}

// standsOut takes a cell's score, the highest nearby, and the highest of its region.
func standsOut(score, nearby, peak float32) bool {
	const weakShare = 0.7 // a clear defect has no need of cells that would pass, but a weak one has
	return (score > 1 || score >= weakShare*peak) && (2*score >= nearby || 2*score >= peak)
}
