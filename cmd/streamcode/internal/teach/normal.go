package teach

import (
	"cmp"
	"slices"

	"streamcode/models"
	"streamcode/pipeline"
)

// Normal finds the threshold at which some footage passes. The user cannot know
// what the next seconds bring, so frames that show a flaw are left out.
type Normal struct {
	Labeller *Labeller // that made the results

	frames map[string][]normalFrame // by source
	blocks int
}

type normalFrame struct {
	need      float64   // the least threshold at which it passes
	local     bool      // most of it is as the model was taught
	novelties []float32 // of its blocks, unless the model is a detector
}

// Add counts a frame of a source.
func (n *Normal) Add(source string, r *pipeline.Result) {
	const mostBlocks = 1 << 22
	if n.blocks >= mostBlocks {
		return
	}
	var frame normalFrame
	odd := 0
	for _, b := range r.Blocks {
		if b.Label != pipeline.Empty {
			frame.novelties = append(frame.novelties, b.Novelty)
		}
		if b.Label == pipeline.Unknown || b.Novelty > 1 {
			odd++
		}
	}
	shown := len(frame.novelties)
	if shown == 0 {
		return
	}
	frame.local = odd < shown/4
	if r.Verdict != "" {
		frame.need, frame.novelties = r.Score*n.Labeller.Threshold(), nil
	} else {
		seed, _ := n.Labeller.Model().RegionLimits(models.Median(frame.novelties), shown)
		frame.need = max(r.Novelty, float64(slices.Max(frame.novelties))/seed)
	}
	if n.frames == nil {
		n.frames = map[string][]normalFrame{}
	}
	n.frames[source] = append(n.frames[source], frame)
	n.blocks += shown
}

// Empty reports whether nothing has been counted.
func (n *Normal) Empty() bool { return n.blocks == 0 }

// Threshold returns the least threshold at which, with a tenth to spare, each
// frame without a flaw passes, and at most one block in 200 of them is unknown.
// It also returns the number of frames that were left out.
func (n *Normal) Threshold() (threshold float64, flawed int, err error) {
	if n.Empty() {
		return 0, 0, refuse("no frame came to measure")
	}
	var novelties []float32
	for _, frames := range n.frames {
		good := withoutFlaws(frames)
		flawed += len(frames) - len(good)
		for _, frame := range good {
			threshold = max(threshold, frame.need)
			novelties = append(novelties, frame.novelties...)
		}
	}
	if threshold == 0 && flawed > 0 {
		return 0, 0, refuse("a patch stands out like a flaw in every frame, so the threshold stays: if it is normal, freeze a frame and teach it")
	}
	if len(novelties) > 0 {
		slices.Sort(novelties)
		threshold = max(threshold, float64(novelties[len(novelties)*199/200]))
	}
	return max(1.1*threshold, minThreshold), flawed, nil
}

// withoutFlaws leaves out the frames of a source that are past the model's own
// limit, and stand out either from its quietest frames or from the rest of themselves.
func withoutFlaws(frames []normalFrame) []normalFrame {
	const overQuiet, overLimit = 1.5, 2
	frames = slices.SortedFunc(slices.Values(frames), func(a, b normalFrame) int { return cmp.Compare(a.need, b.need) })
	quiet := frames[len(frames)/20].need
	return slices.DeleteFunc(frames, func(f normalFrame) bool {
		return f.need > max(1, overQuiet*quiet) || f.local && f.need > overLimit
	})
}
