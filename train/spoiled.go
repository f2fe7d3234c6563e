package train

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"streamcode/models"
	"streamcode/plugins"
	"streamcode/riemann"
	"streamcode/train/sample"
)

// Thresholds allow for all that training has seen, so one black or foreign
// picture among the others would leave nothing unknown.

// collectUnspoiled samples the data without such pictures, and reports them. It
// also returns what remains of the data.
func collectUnspoiled(ctx context.Context, data Dataset, o *Options) (Dataset, *sample.Sample, error) {
	meter := lightMeter{items: map[string]itemLight{}}
	data.Items = slices.Clone(data.Items)
	for i, item := range data.Items {
		data.Items[i].Load = meter.wrap(item)
	}
	s, err := collect(ctx, data, o)
	if err != nil {
		return data, nil, err
	}
	reasons := meter.blankItems(s)
	if err := addStrangers(ctx, reasons, s, meter.items); err != nil {
		return data, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(meter.items)) {
		if light := meter.items[name]; reasons[name] != "" {
			o.SetAside(name, reasons[name])
		} else if light.blankShare > 0 {
			o.SetAside(name, fmt.Sprintf("%.0f%% of its frames, which are dark or blank", 100*light.blankShare))
		}
	}
	if len(reasons) > 0 {
		data.Items = slices.DeleteFunc(data.Items, func(item Item) bool { return reasons[item.Name] != "" })
		s, err = collect(ctx, data, o)
	}
	return data, s, err
}

// light is the mean and the standard deviation of a picture's levels.
type light struct{ mean, contrast float64 }

func lightOf(img *plugins.Image) light {
	const samples, stride = 4096, 1_000_003 // a prime spreads them over the picture
	levels, channels := make([]float64, samples), img.Format.Channels()
	for i := range levels {
		for _, v := range img.Pix[i*stride%(img.Width*img.Height)*channels:][:channels] {
			levels[i] += float64(v) / float64(channels)
		}
	}
	mean, contrast := stat.MeanStdDev(levels, nil)
	return light{mean, contrast}
}

// usualLight returns that of the picture whose contrast is higher than that of three in four.
func usualLight(all []light) light {
	sorted := slices.SortedFunc(slices.Values(all), func(a, b light) int { return cmp.Compare(a.contrast, b.contrast) })
	return sorted[3*len(sorted)/4]
}

// isBlank reports whether a picture has lost its contrast to darkness or glare, or has none.
func (l light) isBlank(usual light) bool {
	const dark, white, flat, leastUsual = 32, 240, 0.5, 2
	unlit := l.mean < min(dark, usual.mean/3) || l.mean > white && usual.mean < white
	return l.contrast < usual.contrast/3 && (unlit || l.contrast < flat && usual.contrast > leastUsual)
}

// A lightMeter watches items as they are loaded, and drops the blank frames of videos.
type lightMeter struct {
	mu    sync.Mutex
	items map[string]itemLight // by name; only those that may be set aside
}

type itemLight struct {
	light
	blankShare float64 // of its frames
}

func (m *lightMeter) wrap(item Item) func() ([]Picture, error) {
	return func() ([]Picture, error) {
		pictures, err := item.Load()
		// What a user has marked is meant, and a single block may well be flat.
		exempt := func(p Picture) bool { return p.Mask != nil || p.Image.Grid().Len() < models.MinPool }
		if err != nil || len(pictures) == 0 || slices.ContainsFunc(pictures, exempt) {
			return pictures, err
		}
		lights := make([]light, len(pictures))
		for i := range pictures {
			lights[i] = lightOf(&pictures[i].Image)
		}
		usual := usualLight(lights)
		var kept []Picture
		for i, p := range pictures {
			if !lights[i].isBlank(usual) {
				kept = append(kept, p)
			}
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.items[item.Name] = itemLight{usual, 1 - float64(len(kept))/float64(len(pictures))}
		return kept, nil
	}
}

// cleanCropsByItem returns, for each class, the undistorted crops of each metered item, by name.
func cleanCropsByItem(s *sample.Sample, metered map[string]itemLight) []map[string]sample.Crops {
	byClass := make([]map[string]sample.Crops, len(s.Classes))
	for class := range byClass {
		byClass[class] = map[string]sample.Crops{}
	}
	for _, crop := range s.Crops {
		name := s.Names[crop.Item]
		if _, ok := metered[name]; ok && crop.Kind == sample.Clean {
			byClass[crop.Class][name] = append(byClass[crop.Class][name], crop)
		}
	}
	return byClass
}

// blankItems returns the reason for each item that is blank beside the others of its class.
func (m *lightMeter) blankItems(s *sample.Sample) map[string]string {
	const mostContrast = 4 // as some surfaces are dark
	reasons := map[string]string{}
	for _, items := range cleanCropsByItem(s, m.items) {
		names := slices.Sorted(maps.Keys(items))
		var lights []light
		for _, name := range names {
			lights = append(lights, m.items[name].light)
		}
		if len(lights) == 0 {
			continue
		}
		usual := usualLight(lights)
		for i, name := range names {
			if lights[i].isBlank(usual) && lights[i].contrast < mostContrast {
				reasons[name] = "it is dark or blank"
			}
		}
	}
	return reasons
}

// addStrangers adds a reason for each item that is far from the rest of its class.
func addStrangers(ctx context.Context, reasons map[string]string, s *sample.Sample, metered map[string]itemLight) error {
	const leastItems, mostItems = 4, 2000 // the work grows with their square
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
		const blocksEach = 48
		some := *s
		some.Points, some.Crops = nil, nil
		blockLen := len(s.Points) / s.Len()
		for i, name := range names {
			var points []float32
			for _, crop := range items[name] {
				points = append(points, s.Points[crop.From*blockLen:crop.To*blockLen]...)
			}
			some.Add(slices.Concat(spreadOut(slices.Collect(slices.Chunk(points, blockLen)), blocksEach)...), sample.Crop{Class: class, Item: i})
		}
		t, err := flattenAtMean(ctx, &some)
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
	upper := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[(2*n-1)/3] }
	limit := leeway * max(gapFactor*upper(gaps), scatterFactor*upper(scatters))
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
