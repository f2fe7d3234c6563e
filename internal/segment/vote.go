package segment

import "slices"

// A Voter is a block that has scores of its own.
type Voter struct {
	Scores []float32
	// Trust turns the scores into log odds. A block with none keeps its label.
	Trust float32
	// Weight is what its vote adds to the log odds of its label in each neighbour.
	Weight float32
}

// Vote changes the label of each block to that of some neighbours, where their
// votes outweigh its own scores. It is one round of iterated conditional modes.
func (l Layout) Vote(labels []int16, voters []Voter) {
	var candidates []int16
	var votes []float32
	for block, own := range voters {
		if own.Trust == 0 {
			continue
		}
		candidates, votes = append(candidates[:0], labels[block]), append(votes[:0], 0)
		for other := range l.Neighbours(block, 1) {
			if other == block || voters[other].Weight == 0 {
				continue
			}
			k := slices.Index(candidates, labels[other])
			if k < 0 {
				k = len(candidates)
				candidates, votes = append(candidates, labels[other]), append(votes, 0)
			}
			votes[k] += voters[other].Weight
		}
		best := 0
		for k, class := range candidates {
			votes[k] += own.Trust * own.Scores[class]
			if votes[k] > votes[best] {
				best = k
			}
		}
		labels[block] = candidates[best]
	}
}
