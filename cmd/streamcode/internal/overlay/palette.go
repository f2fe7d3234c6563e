package overlay

import (
	"image/color"
	"math"

	"streamcode/internal/plot"
	"streamcode/pipeline"
)

var (
	dark  = color.RGBA{16, 18, 24, 255}
	light = color.RGBA{245, 246, 248, 255}
	muted = color.RGBA{170, 177, 189, 255}
	alarm = color.RGBA{255, 48, 48, 255}

	palette = [...]color.RGBA{
		{255, 159, 28, 255}, {46, 155, 255, 255}, {240, 98, 190, 255}, {255, 226, 64, 255},
		{156, 112, 255, 255}, {34, 211, 211, 255}, {240, 90, 80, 255}, {190, 215, 255, 255},
		{196, 140, 92, 255}, {80, 210, 90, 255}, {255, 190, 190, 255}, {20, 140, 120, 255},
	}
)

// Colour returns a label's colour, which depends on nothing but the label.
// Unknown and Empty are dark grey.
func Colour(l pipeline.Label) color.RGBA {
	switch {
	case l < 0:
		return color.RGBA{72, 76, 86, 255}
	case int(l) < len(palette):
		return palette[l]
	}
	// Steps of the golden angle keep successive hues far apart.
	hue, level := float64(l)*2*math.Pi/math.Phi, 120+25*float64(l%3)
	channel := func(third float64) uint8 { return uint8(level + 85*math.Cos(hue-third*2*math.Pi/3)) }
	return color.RGBA{channel(0), channel(1), channel(2), 255}
}

// Heat returns the colour of a novelty: blue at 0, yellow at the model's
// threshold of 1, and red from 2.
func Heat(novelty float64) color.RGBA {
	stops := [...]color.RGBA{{30, 60, 200, 255}, {30, 170, 220, 255}, {255, 226, 64, 255}, {255, 130, 30, 255}, alarm}
	switch {
	case novelty <= 0:
		return stops[0]
	case novelty < 2:
		i, t := math.Modf(2 * novelty)
		return plot.Mix(stops[int(i)], stops[int(i)+1], t)
	}
	return alarm
}
