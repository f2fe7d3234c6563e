package pipeline

import (
	"cmp"
	"slices"

	"streamcode/internal/scratch"
	"streamcode/internal/segment"
	"streamcode/models"
	"streamcode/plugins"
)

// findRegions sets r.Regions and, for a detector, the verdict. It takes the median novelty of the blocks.
func (l *Labeller) findRegions(r *Result, f *Frame, median float64) {
	r.Regions, r.PixelSize = r.Regions[:0], l.model.Tolerance.PixelSize
	r.Verdict, r.Score, r.Scores = "", 0, ScoreMap{}
	if l.model.Detector != nil {
		l.inspect(r, f)
		return
	}
	seed, edge := l.model.RegionLimits(median, len(r.shown))
	threshold := float64(l.threshold)
	r.growRegions(f, threshold*edge, threshold*seed, l.model.Tolerance.MinPixels())
	if models.IsDetector(r.Classes) {
		r.scoreByBlocks(threshold*seed, r.Novelty/threshold)
	}
}

// growRegions starts a region at each block whose novelty is above seed, which
// few taught frames have, and grows it over the neighbours above edge.
// A region's blocks are Unknown.
func (r *Result) growRegions(f *Frame, edge, seed, minArea float64) {
	r.findings.Flawed = scratch.Resize(r.findings.Flawed, len(r.Blocks))
	r.taken = scratch.Resize(r.taken, len(r.Blocks))
	clear(r.findings.Flawed)
	clear(r.taken)
	for start, block := range r.Blocks {
		if float64(block.Novelty) <= seed || r.taken[start] {
			continue
		}
		blocks := r.flood(start, edge)
		var region Region
		pixels := 0
		for _, i := range blocks {
			box := r.Grid.Bounds(i)
			region.Box = region.Box.Union(box)
			region.Novelty = max(region.Novelty, float64(r.Blocks[i].Novelty))
			pixels += ownLength(box.Max.X) * ownLength(box.Max.Y)
		}
		region.Area = f.areaInSource(pixels)
		if float64(region.Area) < minArea {
			continue
		}
		for _, i := range blocks {
			r.Blocks[i].Label, r.findings.Flawed[i] = Unknown, true
		}
		r.Regions = append(r.Regions, region)
	}
	slices.SortStableFunc(r.Regions, func(a, b Region) int { return cmp.Compare(b.Novelty, a.Novelty) })
}

// flood takes a block, and all that are joined to it through blocks of a novelty
// above edge. It returns them, in memory that its next call reuses.
func (r *Result) flood(start int, edge float64) []int {
	r.taken[start] = true
	r.flooded = append(r.flooded[:0], start)
	for next := 0; next < len(r.flooded); next++ {
		for i := range segment.Layout(r.Grid).Neighbours(r.flooded[next], 1) {
			if !r.taken[i] && float64(r.Blocks[i].Novelty) > edge {
				r.taken[i] = true
				r.flooded = append(r.flooded, i)
			}
		}
	}
	return r.flooded
}

// ownLength returns how much of a block's side, which ends at end, the block before it does not cover.
func ownLength(end int) int { return (end-1)%plugins.BlockSize + 1 }

// scoreByBlocks gives the verdict of a detector that has only its blocks to go
// by. It fails a frame that has a region, or whose own score is above 1.
func (r *Result) scoreByBlocks(seed, frameScore float64) {
	scores := &r.findings.Scores
	scores.Reset(r.Grid.Cols(), r.Grid.Rows())
	worst := 0.0
	for i, block := range r.Blocks {
		score := float64(block.Novelty) / seed
		scores.Row(i / scores.Width)[i%scores.Width] = float32(score)
		worst = max(worst, score)
	}
	if len(r.Regions) == 0 { // any block above the limit was too small a flaw
		worst = min(worst, 1)
	}
	r.SetScore(max(worst, frameScore))
	r.Scores = ScoreMap{grid: r.Grid, cell: plugins.BlockSize, values: *scores}
}
