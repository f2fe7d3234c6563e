package train

import (
	"cmp"
	"math"
	"slices"

	"streamcode/models"
	"streamcode/riemann"
)

// measureRadii sets each atom's radius to the typical distance of the training
// points that are nearest to it, and each block's novelty in those units.
// Validation later scales the radii so that a novelty of 1 is the threshold.
func (t *fit) measureRadii(codes *riemann.Codes) {
	const prior = 100 // points' worth of the typical distance over all atoms
	atoms := t.model.Dictionary().Len()
	sums, counts := make([]float64, atoms), make([]float64, atoms)
	var sum, count float64
	for _, v := range forBlocks(t.learn) {
		for i := v.from * t.samples; i < v.to*t.samples; i++ {
			gap, atom := float64(codes.Gaps[i]), codes.Nearest[i]
			sums[atom], counts[atom] = sums[atom]+gap, counts[atom]+1
			sum, count = sum+gap, count+1
		}
	}
	const floor = 0.02 // for pictures without any variety
	t.model.Novelty.Radii = make([]float32, atoms)
	for j := range atoms {
		t.model.Novelty.Radii[j] = float32(max((sums[j]+prior*sum/count)/(counts[j]+prior), floor))
	}
	t.novelties = make([]float32, t.blocks())
	for block := range t.novelties {
		t.novelties[block] = t.model.Novelty.OfBlock(codes, block, t.samples)
	}
}

// A sighting holds the novelties of one view's blocks.
type sighting struct {
	view
	novelties []float32
}

func (t *fit) sightings(views []view) (seen []sighting) {
	for _, v := range forBlocks(views) {
		seen = append(seen, sighting{v, slices.Clone(t.novelties[v.from:v.to])})
	}
	return seen
}

// leastThreshold is the nearest that a threshold lies to the typical value,
// however even the data.
const leastThreshold = 1.15

// setThresholds calibrates the model's novelty on views that its forerunners had not seen.
func (t *fit) setThresholds(heldOut []sighting) {
	n, own := &t.model.Novelty, t.sightings(t.learn)
	if len(heldOut) == 0 { // so allow for new blocks lying farther off
		const allowance = 2
		heldOut = t.sightings(t.learn)
		for _, s := range heldOut {
			for i, novelty := range s.novelties {
				s.novelties[i] = allowance * max(novelty, 1)
			}
		}
	}
	thresholds := classThresholds(heldOut, len(t.pictures))
	if t.atomClasses == nil { // shared atoms must allow for the most varied class
		thresholds = slices.Repeat([]float32{slices.Max(thresholds)}, len(thresholds))
		for j := range n.Radii {
			n.Radii[j] *= thresholds[0]
		}
	}
	for j, class := range t.atomClasses {
		n.Radii[j] *= thresholds[class]
	}

	var blocks, frames []float32
	for _, s := range heldOut {
		for i := range s.novelties {
			s.novelties[i] /= thresholds[s.class]
		}
		blocks = append(blocks, s.novelties...)
		if count := float64(len(s.novelties)); count >= models.MinPool {
			// The inverse of OfFrame: the setting at which the view is just unknown.
			frames = append(frames, float32((models.Median(s.novelties)*count-1)/(count-1)))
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
	for fold := range folds {
		if c := contrasts(slices.DeleteFunc(slices.Clone(heldOut), func(s sighting) bool { return s.fold != fold })); len(c) > 0 {
			tails = append(tails, fitTail(c, leastThreshold))
		}
	}
	if len(tails) > 0 {
		n.Contrast = slices.MaxFunc([]models.Tail{slices.MinFunc(tails, milder), fitTail(contrasts(own), leastThreshold)}, milder)
	}
}

// setSpreads allows a frame of each class far more variety than its views usually have.
func (t *fit) setSpreads() {
	const allowance, least = 2.5, 0.5 // under all distortions, a surface's spread is about 1
	byClass := make([][]float32, len(t.pictures))
	for _, v := range t.learn {
		byClass[v.class] = append(byClass[v.class], float32(t.pool(v).Spread()))
	}
	for _, spreads := range byClass {
		t.model.Spreads = append(t.model.Spreads, max(allowance*models.Median(spreads), least))
	}
}

// classThresholds returns the novelty that few blocks of each class exceed.
// A class with few blocks leans on the others.
func classThresholds(seen []sighting, classes int) []float32 {
	const prior = 100 // blocks' worth of the threshold over all classes
	byClass := make([][]float32, classes)
	for _, s := range seen {
		byClass[s.class] = append(byClass[s.class], s.novelties...)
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

// contrasts returns each block's novelty over the median of its view.
func contrasts(seen []sighting) (ratios []float32) {
	for _, s := range seen {
		if len(s.novelties) >= models.MinPool {
			median := float32(max(models.Median(s.novelties), 0.1))
			for _, novelty := range s.novelties {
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
