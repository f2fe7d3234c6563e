package teach

import (
	"cmp"
	"slices"

	"streamcode/models"
	"streamcode/pipeline"
)

// The range of a threshold that is set while teaching.
const minThreshold, maxThreshold = 0.01, 1000.0

func checkThreshold(threshold float64) error {
	if !(threshold >= minThreshold && threshold <= maxThreshold) {
		return refuse("the threshold is %g to %g, not %g", minThreshold, maxThreshold, threshold)
	}
	return nil
}

// SetThreshold sets the novelty above which m, the model in use, says unknown.
// A retrained model measures novelty afresh, and so starts at 1 again.
func (t *Teacher) SetThreshold(m *models.Model, threshold float64) error {
	if err := checkThreshold(threshold); err != nil {
		return err
	}
	l, err := t.newLabeller(m, t.Labeller().Preprocessing(), threshold)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch current := t.Labeller(); {
	case current.Model() != m:
		return refuse("the model changed meanwhile: try again")
	case current == t.taught:
		t.taught = l
	default:
		t.loaded = l
	}
	t.labeller.Store(l)
	return t.remember()
}

// Export returns a copy of the model whose own threshold is l's.
// Never saying unknown is a way to run a model, and is not kept.
func (l *Labeller) Export() *models.Model {
	if l.Threshold < pipeline.NoUnknown {
		return l.Model().WithThreshold(l.Threshold)
	}
	return l.Model().WithThreshold(1)
}

// Normal finds the threshold at which some footage counts as known.
type Normal struct {
	Model *models.Model
	InUse float64 // the threshold under which the frames are labelled

	blocks []float32
	worst  float64 // the highest threshold at which a frame is unknown or has a region
}

// Add counts a frame as normal.
func (n *Normal) Add(r *pipeline.Result) {
	const most = 1 << 22
	if len(n.blocks) >= most {
		return
	}
	if n.Model.Detector != nil { // whose verdict goes by the score alone
		n.blocks, n.worst = append(n.blocks, 0), max(n.worst, r.Score*cmp.Or(n.InUse, 1))
		return
	}
	start := len(n.blocks)
	for _, b := range r.Blocks {
		if b.Label != pipeline.Empty {
			n.blocks = append(n.blocks, b.Novelty)
		}
	}
	if frame := n.blocks[start:]; len(frame) > 0 {
		seed, _ := n.Model.RegionLimits(models.Median(frame), len(frame))
		n.worst = max(n.worst, r.Novelty, float64(slices.Max(frame))/seed)
	}
}

// Empty reports whether nothing has been counted.
func (n *Normal) Empty() bool { return len(n.blocks) == 0 }

// Threshold returns the least threshold at which, with a tenth to spare, no
// frame is unknown or has a region, and at most one block in 200 is unknown.
func (n *Normal) Threshold() (float64, error) {
	if n.Empty() {
		return 0, refuse("no frame came to measure")
	}
	slices.Sort(n.blocks)
	return max(1.1*max(n.worst, float64(n.blocks[len(n.blocks)*199/200])), minThreshold), nil
}
