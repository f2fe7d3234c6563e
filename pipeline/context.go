package pipeline

import (
	"image"
	"slices"

	"streamcode/internal/scratch"
	"streamcode/internal/segment"
	"streamcode/internal/simd"
	"streamcode/models"
)

// mapSurfaces completes the result of a model of several classes, whose blocks
// have been judged alone. It takes their median novelty.
func (l *Labeller) mapSurfaces(r *Result, f *Frame, median float64) {
	w := l.newWorkspace(&f.Image)
	defer workspaces.Put(w)
	if !l.model.Context {
		l.findRegions(r, f, median)
		l.fillMask(r, f, w)
		r.countShares()
		return
	}
	l.judgeInContext(r, w)
	l.excuseBorders(r, w)
	l.reject(r, f, w)
	l.findRegions(r, f, median)
	r.excuseSpecks(w)
	if r.Label == Unknown && l.model.Rejection == nil {
		l.reconsiderUnknown(r)
	}
	l.fillMask(r, f, w)
	r.countShares()
	if l.model.Rejection != nil {
		l.judgeByShares(r)
	} else {
		r.followShares(&l.model.Frame)
	}
	if l.masks && r.byCells && l.model.Masks.Slopes != nil {
		w.sharpen(&r.Mask, l.model.Masks.Slopes)
	}
}

// judgeInContext sets w.classes, and gives them to the blocks that are known.
func (l *Labeller) judgeInContext(r *Result, w *workspace) {
	w.classes = scratch.Resize(w.classes, len(r.Blocks))
	for i := range r.Blocks {
		w.classes[i] = int16(r.Prediction.Blocks[i].Class)
	}
	if l.model.Masks != nil {
		l.applyContextNet(r, w)
	} else {
		l.applyVotes(r, w)
	}
	for i := range r.Blocks {
		if b := &r.Blocks[i]; b.Label >= 0 {
			b.Label = Label(w.classes[i])
		}
	}
}

func (l *Labeller) applyContextNet(r *Result, w *workspace) {
	width := l.model.MaskFeatures()
	w.features = scratch.Resize(w.features, len(r.Blocks)*width)
	features := simd.NewMatrix(w.features, width)
	w.frame.Statistics(features)
	for i := range r.Blocks {
		r.Prediction.Blocks[i].SetMaskFeatures(features.Row(i))
	}
	whole := image.Rect(0, 0, r.Grid.Width, r.Grid.Height)
	blocks := segment.Blocks{Layout: segment.Layout(r.Grid), Features: features, Frame: whole.Max, Window: whole}
	chances := w.context.Chances(l.model.Masks.Context, blocks)
	for i := range r.Blocks {
		row := chances.Row(i)
		r.Chances = append(r.Chances, row...)
		w.classes[i] = int16(max(slices.Index(row, slices.Max(row[:len(r.Classes)])), 0))
	}
}

func (l *Labeller) applyVotes(r *Result, w *workspace) {
	w.voters = scratch.Resize(w.voters, len(r.Blocks))
	for i, b := range r.Blocks {
		predicted := &r.Prediction.Blocks[i]
		voter := segment.Voter{Scores: predicted.Scores, Trust: float32(l.model.Block.Sharpness), Weight: 1}
		switch {
		case b.Label == Empty:
			voter = segment.Voter{}
		case slices.Contains(l.model.Frame.Partial, predicted.Class): // such as a scratch, which does stand alone
			voter.Trust = 0
		case b.Novelty > 1: // it may be a mixture, which can look like any class
			const doubt = 0.25
			voter.Trust, voter.Weight = doubt*voter.Trust, doubt
		}
		w.voters[i] = voter
	}
	segment.Layout(r.Grid).Vote(w.classes, w.voters)
}

// excuseSpecks gives their class back to the Unknown blocks that lie in no
// region, and among known blocks. A taught surface has some of those by chance.
func (r *Result) excuseSpecks(w *workspace) {
	w.specks = w.specks[:0]
	for i, b := range r.Blocks {
		if b.Label == Unknown && !r.inRegion(i) && r.amongKnown(i) {
			w.specks = append(w.specks, i)
		}
	}
	for _, i := range w.specks {
		r.Blocks[i].Label = Label(w.classes[i])
	}
}

// inRegion reports whether a block lies in the box of some region.
func (r *Result) inRegion(block int) bool {
	box := r.Grid.Bounds(block)
	return slices.ContainsFunc(r.Regions, func(region Region) bool { return box.In(region.Box) })
}

// amongKnown reports whether the neighbours of an Unknown block are mostly known.
func (r *Result) amongKnown(block int) bool {
	known, unknown := 0, 0 // the block itself is among the unknown
	for j := range segment.Layout(r.Grid).Neighbours(block, 1) {
		if r.Blocks[j].Label >= 0 {
			known++
		} else if r.Blocks[j].Label == Unknown {
			unknown++
		}
	}
	return known > 2*unknown
}

// followShares makes the class with the largest share the frame's label, unless
// the frame is Unknown or shows a class that needs only a part of it. The share
// is also the confidence, if the label changes or the model learned from scenes.
func (r *Result) followShares(rule *models.FrameRule) {
	leader := slices.IndexFunc(r.Shares, func(s Share) bool { return s.Label != Unknown })
	own := slices.IndexFunc(r.Shares, func(s Share) bool { return s.Label == r.Label })
	switch {
	case r.Label == Unknown || leader < 0:
	case own >= 0 && slices.Contains(rule.Partial, int(r.Label)):
	case own < 0 || r.Shares[own].Fraction < r.Shares[leader].Fraction || len(r.Chances) > 0:
		r.Label, r.Confidence = r.Shares[leader].Label, r.Shares[leader].Fraction
	}
}
