package pipeline

import (
	"cmp"
	"image"
	"slices"

	"streamcode/internal/anomaly"
	"streamcode/models"
	"streamcode/plugins"
)

// A Label is an index into a model's classes, or one of the values below.
type Label int32

const (
	// Unknown labels what is unlike anything that the model was taught.
	Unknown Label = models.NoClass
	// Empty labels a block that is fully transparent or on a letterbox bar, and counts for no class.
	Empty Label = -2
)

// Result is what a model makes of one frame.
type Result struct {
	Classes    []string // the model's; shared between results
	Label      Label
	Confidence float64  // the estimated chance that Label is right
	Novelty    float64  // how unlike the training data the frame is; unknown above the threshold
	Shares     []Share  // of all that is not Empty, largest first
	Tentative  []Label  // the classes in Shares of which the model is too unsure for a keyword
	Regions    []Region // worst first
	Grid       plugins.Grid
	Blocks     []Block // row by row
	Mask       Mask    // if the labeller was asked for it, or needs it for Shares

	// Only a detector sets these. Label is Unknown exactly if Verdict is Fail.
	Verdict   Verdict
	Score     float64  // of the worst spot; the limit is 1, and higher is worse
	Scores    ScoreMap // of every spot
	PixelSize float64  // a side of the source's pixels in millimetres, or zero

	// The steps on the way to the labels, block by block.
	Points     []float32
	Prediction models.Prediction // with every class's score
	Chances    []float32         // of every class in the block's context, if the model has a MaskStage

	rule     models.FrameRule
	shown    []models.Block // those of Prediction that are not Empty
	findings anomaly.Findings
	blank    []int  // those of shown that are too smooth for their class
	taken    []bool // the blocks that some region has reached
	flooded  []int  // those of the latest region
	byCells  bool   // Shares and the labels of Blocks are counted from Mask
	tones    ToneMeter
}

// Block is what a model makes of one block.
type Block struct {
	Label   Label
	Margin  float32 // by how much its own best class outscores the next; small means unsure
	Novelty float32 // 1 is the model's own threshold for Unknown
}

// Share is the fraction of a frame that carries a label.
type Share struct {
	Label    Label
	Fraction float64
}

// Region is a significant unknown patch.
type Region struct {
	Box     image.Rectangle // in the pixels of the frame's Image
	Area    int             // within its outline, in the pixels of the source
	Novelty float64         // at its worst; a detector's score
	Kind    string          // if a detector was shown marked defects

	// Appearance is how a detector saw it, which train.Learn can teach. See Options.
	Appearance *models.Review
}

// Name returns the name of a label: its class, "unknown", or "" for Empty.
func (r *Result) Name(l Label) string {
	switch l {
	case Unknown:
		return models.Unknown
	case Empty:
		return ""
	}
	return r.Classes[l]
}

// countShares sets r.Shares from r.Blocks or r.Mask.
func (r *Result) countShares() {
	counts := make([]int, len(r.Classes)-int(Empty))
	total := len(r.Blocks)
	if r.byCells {
		total = len(r.Mask.Labels)
		r.countCells(counts)
	} else {
		for _, block := range r.Blocks {
			counts[block.Label-Empty]++
		}
	}
	r.Shares = r.Shares[:0]
	for label := Unknown; int(label) < len(r.Classes); label++ {
		if n := counts[label-Empty]; n > 0 {
			r.Shares = append(r.Shares, Share{label, float64(n) / float64(total-counts[0])})
		}
	}
	slices.SortStableFunc(r.Shares, func(a, b Share) int { return cmp.Compare(b.Fraction, a.Fraction) })
}
