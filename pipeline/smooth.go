package pipeline

import (
	"math"
	"slices"
	"time"

	"streamcode/plugins"
)

// A Smoother is a Sink that steadies labels over time, for the sinks after it.
// The frame, each block and each cell of the mask take the label that they have had most of lately.
// Where the frame's class then disagrees with the shares, the shares decide.
// Regions and a detector's results stay as they are, so that a passing defect is not averaged away.
type Smoother struct {
	span      time.Duration
	histories PerSource[history]
}

// A history holds moving averages of how much each label was given.
type history struct {
	classes []string
	grid    plugins.Grid
	time    time.Duration
	novelty float64
	votes   []float32 // from Unknown up: for the frame, then for each block
	cells   []claim   // of the mask: the label that leads lately, and by how much
}

// NewSmoother returns a Smoother in which a frame's weight falls to 1/e in span.
func NewSmoother(span time.Duration) *Smoother { return &Smoother{span: span} }

// Write implements Sink. It changes r.
func (s *Smoother) Write(f *Frame, r *Result) error {
	if f.Err != nil || f.Still || r.Verdict != "" {
		return nil
	}
	h, labels := s.histories.Of(f), len(r.Classes)-int(Unknown)
	weight := -math.Expm1(-float64(f.Time-h.time) / float64(s.span))
	if h.votes == nil || h.grid != r.Grid || !slices.Equal(h.classes, r.Classes) {
		*h, weight = history{classes: r.Classes, grid: r.Grid, votes: make([]float32, (1+len(r.Blocks))*labels)}, 1
	}
	h.time, h.novelty = f.Time, h.novelty+weight*(r.Novelty-h.novelty)
	for i, v := range h.votes {
		v *= float32(1 - weight)
		if v < 1e-20 {
			v = 0 // before it is subnormal, and slow
		}
		h.votes[i] = v
	}
	r.Label = vote(h.votes[:labels], r.Label, weight*r.Confidence)
	r.Confidence, r.Novelty = min(1, float64(h.votes[r.Label-Unknown])), h.novelty
	for i := range r.Blocks {
		if b := &r.Blocks[i]; b.Label != Empty {
			b.Label = vote(h.votes[(1+i)*labels:][:labels], b.Label, weight)
		}
	}
	h.steady(&r.Mask, float32(weight))
	r.countShares()
	r.followSmoothedShares()
	return nil
}

// followSmoothedShares corrects a label that was smoothed apart from its blocks.
// A class that needs only a part of the frame stays, though its blocks have moved on.
func (r *Result) followSmoothedShares() {
	if len(r.Shares) == 0 || r.Label == Unknown || slices.Contains(r.rule.Partial, int(r.Label)) {
		return
	}
	if largest := r.Shares[0]; largest.Label == Unknown && largest.Fraction > 0.5 {
		r.Label, r.Confidence = Unknown, largest.Fraction
		return
	}
	r.followShares(&r.rule)
}

// steady sets the labels of a mask to those that lead lately. A cell keeps no
// more than its leader, whose lead another label must wear down.
func (h *history) steady(m *Mask, weight float32) {
	if len(h.cells) != len(m.Leads) {
		h.cells, weight = make([]claim, len(m.Leads)), 1
	}
	for i := range h.cells {
		const least = 1e-6 // far from subnormal numbers, which are slow
		cell, gain := &h.cells[i], weight*min(m.Leads[i], 1)
		cell.lead *= 1 - weight
		switch {
		case cell.label == m.Labels[i]:
			cell.lead += gain + least
		case cell.lead > gain && Label(m.Labels[i]) != Empty:
			cell.lead -= gain
		default:
			*cell = claim{m.Labels[i], max(gain-cell.lead, least)}
		}
		m.Labels[i], m.Leads[i] = cell.label, cell.lead
	}
}

// vote adds weight to a label, and returns the leader.
func vote(votes []float32, l Label, weight float64) Label {
	votes[l-Unknown] += float32(weight)
	for i, v := range votes {
		if v > votes[l-Unknown] {
			l = Label(i) + Unknown
		}
	}
	return l
}
