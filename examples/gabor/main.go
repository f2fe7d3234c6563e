// Command streamcode-plugin-gabor describes a block by the second moments of
// its brightness and of its responses to Gabor filters in four directions.
//
// Its one setting is wavelength, the filters' period in pixels.
package main

import (
	"fmt"
	"strconv"

	"streamcode/plugins"
	"streamcode/plugins/kit"
)

func main() { kit.Serve(New) }

const (
	directions = 4
	size       = 1 + directions // features: the brightness, and a response a direction
)

type extractor struct {
	settings plugins.Settings
	filters  [directions]filter
}

// New is the extractor's [plugins.Factory].
func New(settings plugins.Settings) (plugins.Extractor, error) {
	settings, err := settings.WithDefaults(plugins.Settings{"wavelength": "4"})
	if err != nil {
		return nil, err
	}
	wavelength, err := strconv.Atoi(settings["wavelength"])
	if err != nil || wavelength < 3 || wavelength > 10 {
		return nil, fmt.Errorf("wavelength is a whole number from 3 to 10, not %q", settings["wavelength"])
	}
	e := &extractor{settings: settings}
	for d := range e.filters {
		e.filters[d] = newFilter(wavelength, float64(d)/directions)
	}
	return e, nil
}

func (e *extractor) Spec() plugins.Spec {
	return plugins.Spec{
		Name: "gabor", Version: "1", Settings: e.settings,
		Pixels: plugins.Grey, Manifold: plugins.SPD, Size: size, Points: 1,
	}
}

func (e *extractor) Extract(dst []float32, img *plugins.Image) error {
	var (
		b        block
		features [size][]float64
	)
	for i := range img.Grid().Len() {
		mean := b.load(img.Block(i), img.Stride())
		features[0] = features[0][:0]
		for _, y := range e.filters[0].centres {
			for _, x := range e.filters[0].centres {
				features[0] = append(features[0], b[y][x]+mean)
			}
		}
		for d, f := range e.filters {
			features[1+d] = f.appendResponses(features[1+d][:0], &b)
		}
		moments(dst[i*size*size:], &features)
	}
	return nil
}

// moments sets matrix to FFᵀ/n, with the diagonal raised to keep it definite.
func moments(matrix []float32, features *[size][]float64) {
	for i, a := range features {
		for j, b := range features[:i+1] {
			var sum float64
			for k := range a {
				sum += a[k] * b[k]
			}
			mean := float32(sum / float64(len(a)))
			matrix[i*size+j], matrix[j*size+i] = mean, mean
		}
		matrix[i*size+i] = matrix[i*size+i]*(1+1e-5) + 1e-7
	}
}
