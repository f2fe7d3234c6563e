package pipeline

import (
	"cmp"
	"image"
	"slices"

	"streamcode/internal/scratch"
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
	cols, all := r.Grid.Cols(), image.Rect(0, 0, r.Grid.Cols(), r.Grid.Rows())
	r.findings.Flawed = scratch.Resize(r.findings.Flawed, len(r.Blocks))
	clear(r.findings.Flawed)
	var taken []bool
	var queue []int
	for start, block := range r.Blocks {
		if float64(block.Novelty) <= seed || (taken != nil && taken[start]) {
			continue
		}
		if taken == nil {
			taken = make([]bool, len(r.Blocks))
		}
		var region Region
		pixels := 0
		taken[start], queue = true, append(queue[:0], start)
		for next := 0; next < len(queue); next++ {
			i := queue[next]
			region.Box = region.Box.Union(r.Grid.Bounds(i))
			region.Novelty = max(region.Novelty, float64(r.Blocks[i].Novelty))
			// The last blocks overlap those before them, which must not count twice.
			pixels += min(plugins.BlockSize, r.Grid.Width-i%cols*plugins.BlockSize) * min(plugins.BlockSize, r.Grid.Height-i/cols*plugins.BlockSize)
			around := image.Rect(i%cols-1, i/cols-1, i%cols+2, i/cols+2).Intersect(all)
			for y := around.Min.Y; y < around.Max.Y; y++ {
				for j := y*cols + around.Min.X; j < y*cols+around.Max.X; j++ {
					if !taken[j] && float64(r.Blocks[j].Novelty) > edge {
						taken[j], queue = true, append(queue, j)
					}
				}
			}
		}
		region.Area = f.areaInSource(pixels)
		if float64(region.Area) < minArea {
			continue
		}
		for _, i := range queue {
			r.Blocks[i].Label, r.findings.Flawed[i] = Unknown, true
		}
		r.Regions = append(r.Regions, region)
	}
	slices.SortStableFunc(r.Regions, func(a, b Region) int { return cmp.Compare(b.Novelty, a.Novelty) })
}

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
