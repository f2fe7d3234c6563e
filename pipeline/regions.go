package pipeline

import (
	"cmp"
	"image"
	"slices"
)

// findRegions starts a region at each block whose novelty is above seed, which
// few taught frames have, and grows it over the neighbours above edge.
// A region's blocks are Unknown.
func (r *Result) findRegions(edge, seed float32) {
	r.Regions = r.Regions[:0]
	cols, all := r.Grid.Cols(), image.Rect(0, 0, r.Grid.Cols(), r.Grid.Rows())
	var taken []bool
	var queue []int
	for start, block := range r.Blocks {
		if block.Novelty <= seed || (taken != nil && taken[start]) {
			continue
		}
		if taken == nil {
			taken = make([]bool, len(r.Blocks))
		}
		var region Region
		taken[start], queue = true, append(queue[:0], start)
		for next := 0; next < len(queue); next++ {
			i := queue[next]
			r.Blocks[i].Label = Unknown
			region.Box = region.Box.Union(r.Grid.Bounds(i))
			region.Novelty = max(region.Novelty, float64(r.Blocks[i].Novelty))
			around := image.Rect(i%cols-1, i/cols-1, i%cols+2, i/cols+2).Intersect(all)
			for y := around.Min.Y; y < around.Max.Y; y++ {
				for j := y*cols + around.Min.X; j < y*cols+around.Max.X; j++ {
					if !taken[j] && r.Blocks[j].Novelty > edge {
						taken[j], queue = true, append(queue, j)
					}
				}
			}
		}
		r.Regions = append(r.Regions, region)
	}
	slices.SortStableFunc(r.Regions, func(a, b Region) int { return cmp.Compare(b.Novelty, a.Novelty) })
}
