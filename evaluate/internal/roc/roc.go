// Package roc measures how well scores rank defects above what is good.
package roc

import (
	"math"
	"slices"
)

// A Point gives the shares of good and of flawed cases above some score.
type Point struct{ FalseAlarms, Caught float64 }

// A Curve runs from (0, 0) to (1, 1) as the score falls. It is nil if either kind of case is lacking.
type Curve []Point

// curveOf takes the weight of good and of flawed cases at each score, rising.
func curveOf(good, flawed []uint64) Curve {
	curve := Curve{{}}
	var sum Point
	for i := range slices.Backward(good) {
		if good[i] > 0 || flawed[i] > 0 {
			sum = Point{sum.FalseAlarms + float64(good[i]), sum.Caught + float64(flawed[i])}
			curve = append(curve, sum)
		}
	}
	if sum.FalseAlarms == 0 || sum.Caught == 0 {
		return nil
	}
	for i, p := range curve {
		curve[i] = Point{p.FalseAlarms / sum.FalseAlarms, p.Caught / sum.Caught}
	}
	return curve
}

// OfScores returns the exact curve of two lists of scores.
func OfScores(good, flawed []float64) Curve {
	levels := slices.Compact(slices.Sorted(slices.Values(slices.Concat(good, flawed))))
	count := func(scores []float64) []uint64 {
		counts := make([]uint64, len(levels))
		for _, score := range scores {
			level, _ := slices.BinarySearch(levels, score)
			counts[level]++
		}
		return counts
	}
	return curveOf(count(good), count(flawed))
}

// Area returns the mean height of c up to a share of false alarms. With 1, that is the AUROC.
func (c Curve) Area(upTo float64) float64 {
	var area float64
	for i := 1; i < len(c) && c[i-1].FalseAlarms < upTo; i++ {
		from, to := c[i-1], c[i]
		if to.FalseAlarms > upTo {
			share := (upTo - from.FalseAlarms) / (to.FalseAlarms - from.FalseAlarms)
			to = Point{upTo, from.Caught + share*(to.Caught-from.Caught)}
		}
		area += (to.FalseAlarms - from.FalseAlarms) * (from.Caught + to.Caught) / 2
	}
	return area / upTo
}

// Pixel scores are counted in bins that are at most a thousandth of their value wide.
const (
	leastScore, mostScore = 1.0 / 256, 4096
	droppedBits           = 13
	numBins               = 20<<(23-droppedBits) + 1
)

func binOf(score float32) uint32 {
	return (math.Float32bits(min(max(score, leastScore), mostScore)) - math.Float32bits(leastScore)) >> droppedBits
}

// Pixels counts the scores of pixels, in constant memory. The counts are whole
// numbers, so the order of the pictures does not matter. The zero value is empty.
type Pixels struct {
	good, flawed [numBins]uint64
	byFlaw       [numBins]uint64 // each connected flaw weighs flawWeight in all
}

const flawWeight = 1 << 40

// Add counts a row of scores. sizes holds, for each pixel, that of the flaw it
// belongs to, or zero, as FlawSizes gives them.
func (p *Pixels) Add(scores []float32, sizes []int32) {
	for x, score := range scores {
		bin := binOf(score)
		if sizes[x] == 0 {
			p.good[bin]++
			continue
		}
		p.flawed[bin]++
		p.byFlaw[bin] += flawWeight / uint64(sizes[x])
	}
}

// Join adds the counts of other to p.
func (p *Pixels) Join(other *Pixels) {
	for bin := range numBins {
		p.good[bin] += other.good[bin]
		p.flawed[bin] += other.flawed[bin]
		p.byFlaw[bin] += other.byFlaw[bin]
	}
}

// Curve weighs all pixels alike.
func (p *Pixels) Curve() Curve { return curveOf(p.good[:], p.flawed[:]) }

// PerRegionCurve weighs all connected flaws alike, however small. Its Area up to
// 0.3 is the per-region overlap (PRO) of Bergmann and others.
func (p *Pixels) PerRegionCurve() Curve { return curveOf(p.good[:], p.byFlaw[:]) }

// FlawSizes returns, for each pixel that is not zero in truth, the number of such
// pixels that it is connected with, by sides or corners.
func FlawSizes(truth []uint8, width int) []int32 {
	sizes, height := make([]int32, len(truth)), len(truth)/width
	var flaw []int
	for start, marked := range truth {
		if marked == 0 || sizes[start] != 0 {
			continue
		}
		flaw, sizes[start] = append(flaw[:0], start), 1
		for next := 0; next < len(flaw); next++ {
			x, y := flaw[next]%width, flaw[next]/width
			for row := max(y-1, 0); row <= min(y+1, height-1); row++ {
				for i := row*width + max(x-1, 0); i <= row*width+min(x+1, width-1); i++ {
					if truth[i] != 0 && sizes[i] == 0 {
						flaw, sizes[i] = append(flaw, i), 1
					}
				}
			}
		}
		for _, i := range flaw {
			sizes[i] = int32(len(flaw))
		}
	}
	return sizes
}
