package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"

	"streamcode/internal/linalg"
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

// setThresholds calibrates the model's novelty on crops that the cross-validation
// models were not trained on. own holds the novelties of f's training crops.
func setThresholds(f *fit, own, heldOut []cropNovelties) {
	n := &f.model.Novelty
	// Contrasts come from the training crops. A fold that holds the odd corner of
	// a surface would overstate their tail, as the final model has seen that corner.
	n.Contrast, n.LeastMedian = fitTail(contrasts(own)), 0.3
	heldOut = append(heldOut, standIns(own, heldOut, len(f.model.Classes))...)

	thresholds := classThresholds(heldOut, len(f.model.Classes))
	if f.dictionary.classes == nil { // shared atoms must allow for the most varied class
		thresholds = slices.Repeat([]float32{slices.Max(thresholds)}, len(thresholds))
	}
	for j := range n.Radii {
		class := 0
		if f.dictionary.classes != nil {
			class = f.dictionary.classes[j]
		}
		n.Radii[j] *= thresholds[class]
	}
	// Inherited atoms may have seen the blocks that are now held out, which then lie too near.
	for j, least := range f.dictionary.leastRadii {
		n.Radii[j] = max(n.Radii[j], least)
	}

	var blocks, frames []float32
	for _, crop := range heldOut {
		for i := range crop.values {
			crop.values[i] /= thresholds[crop.Class]
		}
		blocks = append(blocks, crop.values...)
		if count := float64(len(crop.values)); count >= models.MinPool {
			// The inverse of OfFrame: the setting at which the crop is just unknown.
			frames = append(frames, float32((models.Median(crop.values)*count-1)/(count-1)))
		}
	}
	n.Blocks, n.Frame = fitTail(blocks), 1
	if len(frames) > 0 {
		n.Frame = min(max(exceededBy(frames, models.FrameAlarms), 1/float64(slices.Min(thresholds))), 1)
	}
}

// standIns returns estimates in place of the held-out novelties of the classes
// that are too small to split, such as one of a single block.
func standIns(own, heldOut []cropNovelties, numClasses int) (estimates []cropNovelties) {
	// The rest of a surface lies about so much further out than the augmented
	// copies of one of its blocks. It is 2 to 5 on Brodatz textures and swatches.
	const spread = 4
	measured := make([]bool, numClasses)
	for _, crop := range heldOut {
		measured[crop.Class] = true
	}
	for _, crop := range own {
		if !measured[crop.Class] {
			crop.values = slices.Clone(crop.values)
			blas32.Scal(spread, linalg.Vector(crop.values))
			estimates = append(estimates, crop)
		}
	}
	return estimates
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
		thresholds[class] = float32(max(threshold, 1)) // which data without any variety would not reach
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
func fitTail(values []float32) models.Tail {
	const top, leastWidth = 0.1, 0.03
	if len(values) == 0 {
		return models.Tail{Start: 1, Width: leastWidth}
	}
	from, sum := max(exceededBy(values, top), 1e-3), 0.0
	for _, v := range values {
		sum += math.Log(max(float64(v)/from, 1))
	}
	return models.Tail{
		Start: max(exceededBy(values, models.BlockAlarms), 1),
		Width: max(sum/(top*float64(len(values))), leastWidth),
	}
}
