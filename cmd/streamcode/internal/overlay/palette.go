package overlay

import (
	"image/color"
	"math"

	"streamcode/internal/plot"
)

var (
	dark  = color.RGBA{16, 18, 24, 255}
	light = color.RGBA{245, 246, 248, 255}
	muted = color.RGBA{170, 177, 189, 255}
	alarm = color.RGBA{255, 48, 48, 255}
)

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
