package masks

import (
	"slices"

	"streamcode/classifier"
	"streamcode/internal/perceptron"
	"streamcode/internal/simd"
)

// balanced returns net with an offset on each class's score, chosen for the best
// mean IoU on some examples. That undoes as much of the classes' weights as is good for it.
func balanced(net *perceptron.Net, examples []perceptron.Example) *perceptron.Net {
	// A trial costs the square of the classes for each example.
	count := min(len(examples), 30_000, 2_000_000/(net.Classes*net.Classes)+1000)
	scores, units := simd.NewMatrix(make([]float32, count*net.PaddedClasses()), net.PaddedClasses()), make([]float32, net.Units())
	amounts := make([][]float32, count)
	for i := range count {
		e := examples[i*len(examples)/count]
		copy(units, e.Inputs[:net.Inputs])
		net.ScoreRows(scores.Part(i, 0, 1, scores.Cols), simd.NewMatrix(units, len(units)))
		amounts[i] = e.Amounts
	}

	offsets := make([]float32, net.Classes)
	meanIoU := func() float64 {
		const resolution = 1024 // of an amount, as a confusion counts in whole numbers
		confusion := classifier.NewConfusion(net.Classes)
		for i := range count {
			row, best := scores.Row(i), 0
			for class, offset := range offsets {
				if row[class]+offset > row[best]+offsets[best] {
					best = class
				}
			}
			for class, amount := range amounts[i] {
				confusion[class][best] += int(amount * resolution)
			}
		}
		return confusion.MeanIoU()
	}
	best := meanIoU()
	for _, size := range []float32{1, 0.5, 0.5, 0.25} {
		for class := range offsets {
			for _, step := range []float32{size, -size} {
				before := slices.Clone(offsets)
				offsets[class] += step
				if merit := meanIoU(); merit > best {
					best = merit
					break
				}
				offsets = before
			}
		}
	}
	return net.Shifted(offsets)
}
