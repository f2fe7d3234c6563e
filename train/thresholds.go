package train

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"streamcode/models"
	"streamcode/train/sample"
)

// typicalGaps returns, for each atom, the typical distance of the points that
// are nearest to it. These are the radii until setThresholds scales them.
func typicalGaps(blocks codedBlocks, crops sample.Crops, numAtoms int) []float32 {
	const (
		prior = 100  // points' worth of the typical distance over all atoms
		floor = 0.02 // for pictures without any variety
	)
	sums, counts := make([]float64, numAtoms), make([]float64, numAtoms)
	for _, crop := range crops {
		for _, block := range blocks.of(crop) {
			for i, atom := range block.Nearest {
				sums[atom] += float64(block.Gaps[i])
				counts[atom]++
			}
		}
	}
	overall := floats.Sum(sums) / floats.Sum(counts)
	gaps := make([]float32, numAtoms)
	for j := range gaps {
		gaps[j] = float32(max((sums[j]+prior*overall)/(counts[j]+prior), floor))
	}
	return gaps
}

// cropNovelties holds the novelties of one crop's blocks.
type cropNovelties struct {
	sample.Crop
	values []float32
}

func novelties(f *fit, crops sample.Crops) []cropNovelties {
	all := make([]cropNovelties, len(crops))
	for i, crop := range crops {
		all[i].Crop = crop
		for _, block := range f.blocks.of(crop) {
			all[i].values = append(all[i].values, f.model.Novelty.OfBlock(&block))
		}
	}
	return all
}

// leastThreshold is the nearest that a threshold lies to the typical value,
// however even the data.
const leastThreshold = 1.15

// setThresholds calibrates the model's novelty on crops that the cross-validation models were not trained on.
func setThresholds(f *fit, heldOut []cropNovelties) {
	n, own := &f.model.Novelty, novelties(f, f.Train.Unscaled())
	if len(heldOut) == 0 { // so allow for new blocks lying farther off
		const allowance = 2
		heldOut = novelties(f, f.Train.Unscaled())
		for _, s := range heldOut {
			for i, novelty := range s.values {
				s.values[i] = allowance * max(novelty, 1)
			}
		}
	}
	thresholds := classThresholds(heldOut, len(f.model.Classes))
	if f.dictionary.classes == nil { // shared atoms must allow for the most varied class
		thresholds = slices.Repeat([]float32{slices.Max(thresholds)}, len(thresholds))
		for j := range n.Radii {
			n.Radii[j] *= thresholds[0]
		}
	}
	for j, class := range f.dictionary.classes {
		n.Radii[j] *= thresholds[class]
	}
	// Inherited atoms may have seen the blocks that are now held out, which then lie too near.
	for j, least := range f.dictionary.leastRadii {
		n.Radii[j] = max(n.Radii[j], least)
	}

	var blocks, frames []float32
	for _, s := range heldOut {
		for i := range s.values {
			s.values[i] /= thresholds[s.Class]
		}
		blocks = append(blocks, s.values...)
		if count := float64(len(s.values)); count >= models.MinPool {
			// The inverse of OfFrame: the setting at which the crop is just unknown.
			frames = append(frames, float32((models.Median(s.values)*count-1)/(count-1)))
		}
	}
	n.Blocks, n.Frame, n.LeastMedian = fitTail(blocks, 1), 1, 0.3
	if len(frames) > 0 {
		n.Frame = min(max(exceededBy(frames, models.FrameAlarms), leastThreshold/float64(slices.Min(thresholds))), 1)
	}

	// A fold that holds the odd corner of a surface overstates the tail, since
	// the final model has seen that corner. So the mildest fold counts, unless
	// the training blocks themselves are wilder.
	n.Contrast = models.Tail{Start: float64(slices.Max(thresholds)), Width: n.Blocks.Width}
	const typicalFrame = 300 // blocks
	milder := func(a, b models.Tail) int { return cmp.Compare(a.Worst(typicalFrame), b.Worst(typicalFrame)) }
	var tails []models.Tail
	for fold := range sample.Folds {
		if c := contrasts(slices.DeleteFunc(slices.Clone(heldOut), func(s cropNovelties) bool { return s.Fold != fold })); len(c) > 0 {
			tails = append(tails, fitTail(c, leastThreshold))
		}
	}
	if len(tails) > 0 {
		n.Contrast = slices.MaxFunc([]models.Tail{slices.MinFunc(tails, milder), fitTail(contrasts(own), leastThreshold)}, milder)
	}
}

// classThresholds returns the novelty that few blocks of each class exceed.
// A class with few blocks leans on the others.
func classThresholds(seen []cropNovelties, classes int) []float32 {
	const prior = 100 // blocks' worth of the threshold over all classes
	byClass := make([][]float32, classes)
	for _, s := range seen {
		byClass[s.Class] = append(byClass[s.Class], s.values...)
	}
	overall, thresholds := exceededBy(slices.Concat(byClass...), models.BlockAlarms), make([]float32, classes)
	for class, novelties := range byClass {
		threshold := overall
		if n := float64(len(novelties)); n > 0 {
			threshold = (n*exceededBy(novelties, models.BlockAlarms) + prior*overall) / (n + prior)
		}
		thresholds[class] = float32(max(threshold, leastThreshold))
	}
	return thresholds
}

// contrasts returns each block's novelty over the median of its crop.
func contrasts(seen []cropNovelties) (ratios []float32) {
	for _, s := range seen {
		if len(s.values) >= models.MinPool {
			median := float32(max(models.Median(s.values), 0.1))
			for _, novelty := range s.values {
				ratios = append(ratios, novelty/median)
			}
		}
	}
	return ratios
}

// fitTail takes Hill's estimate of the tail's width, over the top tenth of values.
func fitTail(values []float32, leastStart float64) models.Tail {
	const top, leastWidth = 0.1, 0.03
	from, sum := max(exceededBy(values, top), 1e-3), 0.0
	for _, v := range values {
		sum += math.Log(max(float64(v)/from, 1))
	}
	return models.Tail{
		Start: max(exceededBy(values, models.BlockAlarms), leastStart),
		Width: max(sum/(top*float64(len(values))), leastWidth),
	}
}

// exceededBy sorts values, and returns the one that a given share of them exceed.
func exceededBy(values []float32, share float64) float64 {
	slices.Sort(values)
	return float64(exceeded(values, share))
}
