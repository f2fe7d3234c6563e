package train

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"streamcode/models"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// addStrangers adds a reason for each item that is far from the rest of its class.
func addStrangers(ctx context.Context, reasons map[string]string, s *sample.Sample, metered map[string]itemLight) error {
	const leastItems, mostItems = 4, 2000 // the work grows with their square
	const blocksEach = 48
	leeway := 1.0
	if !models.IsDetector(s.Classes) { // a classifier gains from odd pictures, as long as they are of their class
		leeway = 2.5
	}
	for class, items := range cleanCropsByItem(s, metered) {
		maps.DeleteFunc(items, func(name string, _ sample.Crops) bool { return reasons[name] != "" })
		if len(items) < leastItems {
			continue
		}
		names := spreadOut(slices.Sorted(maps.Keys(items)), mostItems)
		some := s.Empty()
		for i, name := range names {
			var blocks [][]float32
			for _, crop := range items[name] {
				blocks = append(blocks, s.PointsOf(crop)...)
			}
			some.Add(slices.Concat(spreadOut(blocks, blocksEach)...), sample.Crop{Class: class, Item: i})
		}
		t, err := flattenAtMean(ctx, some)
		if err != nil {
			return err
		}
		for _, i := range strangers(t, leeway) {
			reasons[names[i]] = fmt.Sprintf("it is unlike the other pictures of %q", s.Classes[class])
		}
	}
	return nil
}

// strangers returns the crops whose mean tangent lies far from its neighbours: far
// beside the gaps between the other crops, and beside the scatter of blocks within one.
// Looks that a tenth of the crops share are a variety of the class.
func strangers(t *tangents, leeway float64) (found []int) {
	const gapFactor, scatterFactor, varietyShare = 3.5, 1.5, 0.1
	n, dim := len(t.Crops), t.samples*t.dim
	means, scatters := make([][]float32, n), make([]float64, n)
	for i, crop := range t.Crops {
		rows := t.values[crop.From*dim : crop.To*dim]
		means[i] = riemann.Centroids(rows, dim, make([]int, crop.Len()))
		for row := range slices.Chunk(rows, dim) {
			scatters[i] += distance(row, means[i]) / float64(crop.Len())
		}
	}
	gaps, distances := make([]float64, n), make([]float64, n)
	for i := range means {
		for j := range means {
			distances[j] = distance(means[i], means[j])
		}
		slices.Sort(distances)
		gaps[i] = distances[int(math.Ceil(varietyShare*float64(n)))]
	}
	upperTercile := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[(2*n-1)/3] }
	limit := leeway * max(gapFactor*upperTercile(gaps), scatterFactor*upperTercile(scatters))
	for i, gap := range gaps {
		if gap > limit {
			found = append(found, i)
		}
	}
	return found
}

func distance(a, b []float32) float64 {
	var sum float32
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return math.Sqrt(float64(sum))
}
