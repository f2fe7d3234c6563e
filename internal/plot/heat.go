package plot

import (
	"image/color"
	"math"
)

// Heat returns the colour of a novelty or a score: blue at 0, yellow at the model's
// threshold of 1, and red from 2.
func Heat(novelty float64) color.RGBA {
	stops := [...]color.RGBA{{30, 60, 200, 255}, {30, 170, 220, 255}, {255, 226, 64, 255}, {255, 130, 30, 255}, {255, 48, 48, 255}}
	switch {
	case novelty <= 0:
		return stops[0]
	case novelty < 2:
		i, t := math.Modf(2 * novelty)
		return Mix(stops[int(i)], stops[int(i)+1], t)
	}
	return stops[len(stops)-1]
}
