package models

import (
	"math"
	"slices"

	"streamcode/classifier"
	"streamcode/internal/linalg"
)

// A FrameClassifier labels a frame from its pooled code, and from how like its
// Profile is to those of some training pictures.
type FrameClassifier struct {
	Centre, Scale []float32 // standardise a profile
	Exemplars     []float32 // standardised profiles, end to end
	Linear        *classifier.Linear
}

func (f *FrameClassifier) fits(dim int) bool {
	return len(f.Centre) == 2*dim && len(f.Scale) == 2*dim && len(f.Exemplars) > 0 && len(f.Exemplars)%(2*dim) == 0 &&
		finite(f.Centre) && finite(f.Scale) && finite(f.Exemplars)
}

// Standardise centres and scales a profile in place, to unit length.
func (f *FrameClassifier) Standardise(profile []float32) {
	for i, v := range profile {
		profile[i] = (v - f.Centre[i]) * f.Scale[i]
	}
	linalg.Normalise(profile)
}

// Likenesses returns exp(−‖x−e‖²) for each of some standardised profiles x and each exemplar e.
func (f *FrameClassifier) Likenesses(profiles []float32) []float32 {
	likenesses := linalg.Products(profiles, f.Exemplars, len(f.Centre))
	for j, cos := range likenesses {
		likenesses[j] = float32(math.Exp(2 * float64(cos-1)))
	}
	return likenesses
}

// Features returns what f.Linear sees: the likenesses, and then the RootCode.
func (f *FrameClassifier) Features(p *Pool) []float32 {
	profile := p.Profile()
	f.Standardise(profile)
	return append(f.Likenesses(profile), p.RootCode()...)
}

// MinPool is the fewest blocks that a FrameClassifier judges.
const MinPool = 4

// FrameScores returns the score of each class for a pool of blocks, and the
// sharpness that turns the scores into chances.
func (m *Model) FrameScores(p *Pool) (scores []float32, sharpness float64) {
	switch {
	case p.Len() < MinPool:
		return m.Block.Scores(nil, classifier.Dense(p.Mean())), m.BlockSharpness
	case m.Frame == nil:
		return m.Block.Scores(nil, classifier.Dense(p.Mean())), m.FrameSharpness
	}
	return m.Frame.Linear.Scores(nil, classifier.Dense(m.Frame.Features(p))), m.FrameSharpness
}

// Judge returns a frame's class and the chance that it is right. votes holds the
// number of blocks for which each class is best.
//
// A mixture of two classes may well look like a third on average. So a frame
// that is more varied by far than its class usually is, or in which the block classifier
// that chose the class finds no block of it, goes to the class with most blocks.
func (m *Model) Judge(p *Pool, votes []int) (class int, chance float64) {
	scores, sharpness := m.FrameScores(p)
	class, _ = classifier.Best(scores)
	if p.Spread() > m.Spreads[class] || (m.Frame == nil && votes[class] == 0) {
		class = slices.Index(votes, slices.Max(votes))
		return class, float64(votes[class]) / float64(p.blocks)
	}
	chances := make([]float64, len(scores))
	classifier.Probabilities(chances, scores, sharpness)
	return class, chances[class]
}
