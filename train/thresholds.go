package train

import (
	"math"
	"slices"

	"streamcode/models"
	"streamcode/riemann"
)

// measureRadii sets each atom's radius to the typical distance of the training
// points that are nearest to it, and each block's novelty in those units.
// Validation later scales the radii so that a novelty of 1 is the threshold.
func (t *fit) measureRadii(codes *riemann.Codes) {
	prior := K("prior", 20) // points' worth of the typical distance over all atoms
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

// setThresholds calibrates n from the novelties of views that its model's
// forerunners had not seen, a list for each view.
func setThresholds(n *models.Novelty, views [][]float32) {
	blocks := slices.Concat(views...)
	slices.Sort(blocks)
	quantile := func(sorted []float32, above float64) float64 {
		return float64(sorted[int(float64(len(sorted))*(1-above))])
	}
	// No threshold lies closer to the typical distance than this, however little was held out.
	const least = 1.2
	threshold := max(quantile(blocks, models.BlockAlarms), least)
	for j := range n.Radii {
		n.Radii[j] *= float32(threshold)
	}

	// Hill's estimate of the tail's thickness, over the top tenth.
	const tail = 0.1
	start, sum := max(quantile(blocks, tail), 1e-3), 0.0
	for _, novelty := range blocks {
		sum += math.Log(max(float64(novelty)/start, 1))
	}
	n.Tail = max(sum/(tail*float64(len(blocks))), 0.03)

	// Invert OfFrame, for the setting at which each view would just be unknown.
	var settings []float32
	for _, v := range views {
		if count := float64(len(v)); count >= models.MinPool {
			settings = append(settings, float32((models.Median(v)/threshold*count-1)/(count-1)))
		}
	}
	n.Frame = 1
	if slices.Sort(settings); len(settings) > 0 {
		n.Frame = min(max(quantile(settings, K("falarm", 0.01)), (1+least)/2/threshold), 1)
	}
}
