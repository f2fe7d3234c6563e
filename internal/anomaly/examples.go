package anomaly

import (
	"cmp"
	"image"
	"math"
	"slices"

	"streamcode/internal/plane"
)

// An Example describes a region that a user marked or reviewed. A review
// decides the fate of the regions that are much like it, and of no others, so
// it can neither blind the model nor undo its training.
type Example struct {
	Review Review `json:"review,omitempty"`
	Kind   string `json:"kind,omitempty"`

	Excess  float32   `json:"excess"`  // of its worst cell
	Profile []float32 `json:"profile"` // the logarithm of each signal's strength in it
	// Shape holds the logarithms of its area, of its width over its height, and
	// of its distance from the picture's edge.
	Shape [3]float32 `json:"shape"`
}

// exampleOf describes a region of the loaded picture.
func (s *Scanner) exampleOf(r *Region, excesses table, limit float32) Example {
	cols, rows := s.size()
	first := placeOf(r.Box.Min.Div(Cell), cols, rows)
	last := placeOf(r.Box.Max.Sub(image.Pt(1, 1)).Div(Cell), cols, rows)
	e := Example{Excess: r.Score*(limit+baseline) - baseline}
	for signal := range slices.Chunk(excesses, numPlaces) {
		strength := float32(1) // any less is noise
		for y := first / placesPerSide; y <= last/placesPerSide; y++ {
			strength = max(strength, slices.Max(signal[y*placesPerSide:][first%placesPerSide:last%placesPerSide+1]))
		}
		e.Profile = append(e.Profile, log(strength+2))
	}
	bounds := s.tracer.bounds
	margin := min(r.Box.Min.X, r.Box.Min.Y, bounds.Max.X-r.Box.Max.X, bounds.Max.Y-r.Box.Max.Y)
	e.Shape = [3]float32{log(float32(r.Area)), log(float32(r.Box.Dx()) / float32(r.Box.Dy())), log(float32(margin + 2*Cell))}
	return e
}

func log(x float32) float32 { return float32(math.Log(float64(x))) }

// likeness is the largest gap between examples that are much alike: a factor of 1.5 in any signal.
const likeness = 0.4

// gap returns the largest difference between two examples' profiles.
func (e *Example) gap(other *Example) (gap float32) {
	for i, v := range e.Profile {
		gap = max(gap, abs(v-other.Profile[i]))
	}
	return gap
}

// Covers reports whether a review of e would surely decide the region that other describes.
func (e *Example) Covers(other *Example) bool {
	return len(e.Profile) == len(other.Profile) && e.gap(other) <= likeness/2
}

// kindOf returns the kind of the nearest example that has one.
func (m *Model) kindOf(e *Example) (kind string) {
	least := float32(math.MaxFloat32)
	for i := range m.Examples {
		other := &m.Examples[i]
		if other.Kind == "" {
			continue
		}
		var distance float32
		for k, v := range e.Profile {
			distance += abs(v - other.Profile[k])
		}
		for k, v := range e.Shape {
			distance += abs(v - other.Shape[k])
		}
		if distance < least {
			kind, least = other.Kind, distance
		}
	}
	return kind
}

// WorstExample describes the region around the worst cell of p that has a mark.
// Marks has a byte for each pixel; nil marks all.
func (s *Scanner) WorstExample(m *Model, p *Picture, marks []uint8, limit float32) Example {
	var scores plane.Plane
	excesses := s.scan(&scores, m, p, limit, true)
	scoreOf := func(cell image.Point) float32 { return scores.Row(cell.Y)[cell.X] }
	worst := slices.MaxFunc(markedCells(p, marks), func(a, b image.Point) int { return cmp.Compare(scoreOf(a), scoreOf(b)) })
	s.tracer.start(&scores, p)
	region := s.tracer.grow(worst, min(edgeScore(limit), 0.95*scoreOf(worst)))
	return s.exampleOf(&region, excesses, limit)
}

// Kinds returns the kinds of defect that m can name, sorted.
func (m *Model) Kinds() (kinds []string) {
	for _, e := range m.Examples {
		if e.Kind != "" {
			kinds = append(kinds, e.Kind)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}
