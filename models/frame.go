package models

import (
	"errors"
	"slices"

	"streamcode/classifier"
)

// A FrameRule holds the calibration by which Model.Judge labels a frame.
type FrameRule struct {
	// Sharpness turns a frame's scores into probabilities.
	Sharpness float64 `json:"sharpness"`
	// Spreads holds, for each class, the Pool.Spread above which a frame that
	// looks like the class on average is taken for a mixture of surfaces.
	Spreads []float64 `json:"spreads"`
}

func (*FrameRule) store(arrays)           {}
func (*FrameRule) restore(arrays, *Model) {}

func (f *FrameRule) validate(m *Model) error {
	if !positive(f.Sharpness) || len(f.Spreads) != len(m.Classes) {
		return errors.New("the frame rule does not fit the classes")
	}
	return nil
}

// MinPool is the fewest blocks that are judged as a frame. Fewer are judged as one block.
const MinPool = 4

// FrameScores returns the score of each class for a pool of blocks, and the
// sharpness that turns the scores into probabilities.
func (m *Model) FrameScores(p *Pool) (scores []float32, sharpness float64) {
	switch {
	case p.blocks < MinPool:
		return m.Block.Linear.Scores(nil, classifier.Dense(p.Mean())), m.Block.Sharpness
	case m.Kernel == nil:
		return m.Block.Linear.Scores(nil, classifier.Dense(p.Mean())), m.Frame.Sharpness
	}
	return m.Kernel.Linear.Scores(nil, classifier.Dense(m.Kernel.Features(p))), m.Frame.Sharpness
}

// NoClass is the class of a frame that is Unknown.
const NoClass = -1

// A Judgement is a model's answer for a whole frame.
type Judgement struct {
	Class      int     // or NoClass
	Confidence float64 // the estimated probability that Class is right
	Novelty    float64 // of the frame
	Median     float64 // of its blocks' novelties
}

// Judge labels a frame from its scored blocks, of which there must be some.
// The frame is unknown if its novelty exceeds the threshold.
func (m *Model) Judge(blocks []Block, threshold float64) (Judgement, error) {
	novelties := make([]float32, len(blocks))
	for i := range blocks {
		if blocks[i].uncodable() {
			return Judgement{}, ErrUncodable
		}
		novelties[i] = blocks[i].Novelty
	}
	j := Judgement{Class: NoClass, Median: Median(novelties)}
	j.Novelty = m.Novelty.OfFrame(j.Median, len(blocks))
	if j.Novelty > threshold {
		j.Confidence = 1 - m.Novelty.Known(j.Novelty/threshold)
	} else {
		j.Class, j.Confidence = m.bestClass(blocks)
	}
	return j, nil
}

// bestClass returns a frame's class and the probability that it is right.
//
// A mixture of two classes may well look like a third on average. So a frame
// goes to the class with most blocks if it is far more varied than its class
// usually is, or if the block classifier chose a class that wins no block.
func (m *Model) bestClass(blocks []Block) (class int, probability float64) {
	votes := make([]int, len(m.Classes))
	for i := range blocks {
		votes[blocks[i].Class]++
	}
	pool := m.Pool(blocks)
	scores, sharpness := m.FrameScores(pool)
	class, _ = classifier.Best(scores)
	if pool.Spread() > m.Frame.Spreads[class] || (m.Kernel == nil && votes[class] == 0) {
		class = slices.Index(votes, slices.Max(votes))
		return class, float64(votes[class]) / float64(len(blocks))
	}
	probabilities := make([]float64, len(scores))
	classifier.Probabilities(probabilities, scores, sharpness)
	return class, probabilities[class]
}
