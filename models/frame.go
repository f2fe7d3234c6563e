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
	// Partial lists the classes that show in only a small part of their pictures, as a scratch does.
	Partial []int `json:"partial,omitempty"`
}

func (*FrameRule) store(arrays)           {}
func (*FrameRule) restore(arrays, *Model) {}

func (f *FrameRule) validate(*Model) error {
	if !positive(f.Sharpness) {
		return errors.New("the frame rule's sharpness is not positive")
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
		return m.Block.Linear.Scores(nil, classifier.Sparse(p.Mean())), m.Block.Sharpness
	case m.Kernel == nil:
		return m.Block.Linear.Scores(nil, classifier.Sparse(p.Mean())), m.Frame.Sharpness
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
// The frame is unknown if its novelty exceeds the threshold. Blocks that were
// in doubt may get the frame's class.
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
		j.Class, j.Confidence = m.bestClass(blocks, float32(threshold))
	}
	return j, nil
}

// bestClass returns a frame's class and the probability that it is right.
//
// The frame's scores are right more often than a vote of its blocks, but a
// mixture of two classes may well look like a third on average. So where the two
// disagree, the frame's class is offered to the blocks that are in doubt. It stands
// only if it then has most blocks. Only a partial class needs no more than one.
func (m *Model) bestClass(blocks []Block, threshold float32) (class int, probability float64) {
	scores, sharpness := m.FrameScores(m.Pool(blocks))
	class, _ = classifier.Best(scores[:len(m.Classes)])
	probabilities := make([]float64, len(scores))
	classifier.Probabilities(probabilities, scores, sharpness)

	votes := m.countVotes(blocks, threshold, class, 0)
	leader := slices.Index(votes, slices.Max(votes))
	if votes[class] > 0 && slices.Contains(m.Frame.Partial, class) {
		return class, probabilities[class]
	}
	if votes[class] < votes[leader] {
		logOdds := min(sharpness*float64(scores[class]-scores[leader]), maxFrameEvidence)
		bonus := float32(logOdds / m.Block.Sharpness)
		persuaded := m.countVotes(blocks, threshold, class, bonus)
		if persuaded[class] < slices.Max(persuaded) {
			return leader, shareOf(blocks, leader)
		}
		for i := range blocks {
			blocks[i].favour(class, bonus)
		}
	}
	if share := shareOf(blocks, class); share < oneSurface {
		return class, share
	}
	return class, probabilities[class]
}

const (
	// maxFrameEvidence bounds the log odds by which a frame may sway its blocks.
	// Less loses accuracy on pictures of one surface, and more on pictures of two.
	maxFrameEvidence = 1.5
	// oneSurface is the share of its blocks below which a frame is taken for a
	// mixture, and its confidence is that share.
	oneSurface = 0.75
)

// countVotes returns how many known blocks each class wins, if one has a bonus on its score.
func (m *Model) countVotes(blocks []Block, threshold float32, favoured int, bonus float32) []int {
	votes := make([]int, len(m.Classes))
	for i := range blocks {
		switch b := &blocks[i]; {
		case b.Novelty > threshold:
		case b.Scores[favoured]+bonus > b.Scores[b.Class]:
			votes[favoured]++
		default:
			votes[b.Class]++
		}
	}
	return votes
}

func (b *Block) favour(class int, bonus float32) {
	b.Scores[class] += bonus
	b.Class, b.Margin = classifier.Best(b.Scores)
}

// shareOf returns the share of the blocks whose best class is the given one.
func shareOf(blocks []Block, class int) float64 {
	count := 0
	for i := range blocks {
		if blocks[i].Class == class {
			count++
		}
	}
	return float64(count) / float64(len(blocks))
}
