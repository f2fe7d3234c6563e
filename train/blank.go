package train

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"streamcode/models"
	"streamcode/plugins"
	"streamcode/train/sample"
)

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
	unlit := l.mean < min(dark, usual.mean/3)
	glaring := l.mean > white && usual.mean < white
	featureless := l.contrast < flat && usual.contrast > leastUsual
	return l.contrast < usual.contrast/3 && (unlit || glaring || featureless)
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
