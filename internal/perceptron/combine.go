package perceptron

// Rearranged returns a copy of n with other inputs and classes. The lists hold the number
// that each has in n. An input numbered -1 is ignored, and such a class scores 0.
func (n *Net) Rearranged(inputs, classes []int) *Net {
	r := &Net{Inputs: len(inputs), Hidden: n.Hidden, Classes: len(classes)}
	r.Weights = make([]float32, r.numWeights())
	oldFirst, oldSecond := n.layers(n.Weights)
	first, second := r.layers(r.Weights)
	copyScores := func(unit, oldUnit int) {
		for class, oldClass := range classes {
			if oldClass >= 0 {
				second.Row(unit)[class] = oldSecond.Row(oldUnit)[oldClass]
			}
		}
	}
	for input, oldInput := range inputs {
		if oldInput >= 0 {
			copy(first.Row(input), oldFirst.Row(oldInput))
			copyScores(input, oldInput)
		}
	}
	for unit := range n.Hidden {
		copyScores(r.Inputs+unit, n.Inputs+unit)
	}
	return r
}

// Mean returns the net whose scores are the mean of those of a and b, which have the same inputs and classes.
func Mean(a, b *Net) *Net {
	mean := &Net{Inputs: a.Inputs, Hidden: a.Hidden + b.Hidden, Classes: a.Classes}
	mean.Weights = make([]float32, mean.numWeights())
	first, second := mean.layers(mean.Weights)
	add := func(n *Net, firstHidden int) {
		ownFirst, ownSecond := n.layers(n.Weights)
		for unit := range n.Units() {
			row := unit + firstHidden
			if unit < n.Inputs {
				row = unit
				copy(first.Row(unit)[firstHidden:], ownFirst.Row(unit))
			}
			for class, weight := range ownSecond.Row(unit) {
				second.Row(row)[class] += weight / 2
			}
		}
	}
	add(a, 0)
	add(b, a.Hidden)
	return mean
}
