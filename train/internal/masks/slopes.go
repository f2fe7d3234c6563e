package masks

import (
	"slices"

	"streamcode/internal/perceptron"
	"streamcode/internal/segment"
	"streamcode/internal/simd"
)

// colourSlopes returns how a cell net's scores follow a cell's colour, on average
// over the cells that hold a border.
func colourSlopes(net *perceptron.Net, cells []perceptron.Example) []segment.Slope {
	const (
		step = 0.05
		// The net learned shares of a cell, which change more gently than the labels of its parts.
		gain = 2.5
	)
	units, scores := make([]float32, net.Units()), make([]float32, net.PaddedClasses())
	slopes, count := make([]segment.Slope, net.Classes), 0
	for _, e := range cells {
		if slices.Max(e.Amounts) == e.Weight() {
			continue
		}
		count++
		for measure := range len(segment.Slope{}) {
			for _, sign := range []float32{1, -1} {
				copy(units, e.Inputs)
				units[segment.ColourInput(measure)] += sign * step
				net.ScoreRows(simd.NewMatrix(scores, len(scores)), simd.NewMatrix(units, len(units)))
				for class := range slopes {
					slopes[class][measure] += sign * scores[class] / (2 * step)
				}
			}
		}
	}
	for class := range slopes {
		for measure := range slopes[class] {
			slopes[class][measure] *= gain / float32(max(count, 1))
		}
	}
	return slopes
}
