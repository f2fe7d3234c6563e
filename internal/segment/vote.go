package segment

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
	var votes []float32 // for each class; zero between blocks
	for block, own := range voters {
		if own.Trust == 0 {
			continue
		}
		if votes == nil {
			votes = make([]float32, len(own.Scores))
		}
		var candidates [8]int16
		n := 0
		for other := range l.Neighbours(block, 1) {
			if weight := voters[other].Weight; other != block && weight != 0 {
				votes[labels[other]] += weight
				candidates[n] = labels[other]
				n++
			}
		}
		best := labels[block]
		most := votes[best] + own.Trust*own.Scores[best]
		for _, class := range candidates[:n] {
			if total := votes[class] + own.Trust*own.Scores[class]; total > most {
				best, most = class, total
			}
		}
		for _, class := range candidates[:n] {
			votes[class] = 0
		}
		labels[block] = best
	}
}
