package anomaly

import (
	"image"
	"math"
	"slices"

	"streamcode/internal/order"
)

// The cells are grouped into places, which stretch with the picture.
const (
	placesPerSide = 24
	numPlaces     = placesPerSide * placesPerSide
)

// firstCell returns the first of n cells in a row or column that belongs to a
// place. Where cells are few, some places have none.
func firstCell(place, n int) int { return (place*n + placesPerSide - 1) / placesPerSide }

// placeOf returns the place of one of cols×rows cells.
func placeOf(cell image.Point, cols, rows int) int {
	return cell.Y*placesPerSide/rows*placesPerSide + cell.X*placesPerSide/cols
}

// withoutLayout is what a single picture is compared with, as it cannot be held
// out. Nothing says that its features will stay in place, so they must be
// allowed anywhere. Only what lies along its edges is taken for a margin.
func withoutLayout(usual []normal, typical normal) []normal {
	const marginPlaces = placesPerSide / 6
	usual = slices.Clone(usual)
	for place := range usual {
		if distanceFromEdge(place) > marginPlaces {
			usual[place] = typical
		}
	}
	return usual
}

func distanceFromEdge(place int) int {
	x, y := place%placesPerSide, place/placesPerSide
	return min(x, y, placesPerSide-1-x, placesPerSide-1-y)
}

// usualByPlace returns the distribution at each place. Each leans on that of
// the typical place, which an edge or a margin cannot sway.
func usualByPlace(places []moments, t traits) (usual []normal, typical normal) {
	const (
		priorPictures = 10
		borderLeeway  = 1.5 // as filters make up the pixels beyond the border
		plainGap      = 5   // deviations
	)
	seen := slices.DeleteFunc(slices.Clone(places), func(m moments) bool { return m.weight < 1e-6 })
	if len(seen) == 0 {
		typical = normal{mean: 0, deviation: 1}
		return slices.Repeat([]normal{typical}, numPlaces), typical
	}
	median := func(of func(moments) float64) float64 {
		values := make([]float32, len(seen))
		for i, m := range seen {
			values[i] = float32(of(m))
		}
		return order.Median(values)
	}
	mean := median(func(m moments) float64 { return m.sum / m.weight })
	variance := median(func(m moments) float64 { return m.squaresAbout(mean) / m.weight })
	// The median of single squared deviations is less than half their mean, and that of many is near it.
	variance *= 1 + 1.2/max(median(func(m moments) float64 { return m.weight }), 1)

	typical = normal{mean: mean, deviation: max(math.Sqrt(variance), float64(t.leastDeviation))}
	usual = make([]normal, len(places))
	for i, m := range places {
		prior, meanWeight := typical, float64(priorPictures)
		if distanceFromEdge(i) == 0 {
			prior.deviation *= borderLeeway
		}
		if m.weight > 1 { // a place that is plainly different, time after time, keeps its own mean
			gap := (m.sum/m.weight - mean) / (plainGap * prior.deviation)
			meanWeight /= 1 + (m.weight-1)*gap*gap
		}
		usual[i] = m.normal(prior, meanWeight, priorPictures)
		usual[i].deviation = max(usual[i].deviation, float64(t.leastDeviation))
	}
	return usual, typical
}
