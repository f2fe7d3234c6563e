package anomaly

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"

	"streamcode/internal/plane"
)

// A Review is what a user said of a region.
type Review string

// The reviews. A marked defect from training has none.
const (
	Fine   Review = "fine"
	Flawed Review = "defect"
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

// maxReviews bounds the reviews that a model keeps; the oldest give way.
const maxReviews = 5000

// ErrTooFaint says that a defect cannot be learned.
var ErrTooFaint = errors.New("nothing there stands out more than in many good pictures, so learning it would reject those too")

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

// reviewedLike returns the reviewed example that is most like e, or nil if none is much like it.
func (m *Model) reviewedLike(e *Example) (nearest *Example) {
	least := float32(likeness)
	for i := range m.Examples {
		other := &m.Examples[i]
		if other.Review == "" || other.Review == Flawed && e.Excess < other.leastExcess() {
			continue
		}
		if gap := e.gap(other); gap <= least {
			nearest, least = other, gap
		}
	}
	return nearest
}

// leastExcess returns how faint a region may be and still be taken for the defect e.
func (e *Example) leastExcess() float32 { return Scaled(e.Excess, 0.95) }

// weakestDefect returns the score above which a region may be a defect.
func (m *Model) weakestDefect(limit float32) float32 {
	weakest := limit
	for i := range m.Examples {
		if m.Examples[i].Review == Flawed {
			weakest = min(weakest, m.Examples[i].leastExcess())
		}
	}
	return Score(weakest, limit)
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

// LearnFine returns a copy of m under which the regions of p that have a mark pass.
func (s *Scanner) LearnFine(m *Model, p *Picture, marks []uint8, limit float32) Model {
	var scores plane.Plane
	excesses := s.scan(&scores, m, p, limit, true)
	var examples []Example
	marked := markedCells(p, marks)
	for region := range s.tracer.regions(&scores, p, m.weakestDefect(limit), edgeScore(limit)) {
		if !slices.ContainsFunc(marked, func(cell image.Point) bool { return cell.Mul(Cell).In(region.Box) }) {
			continue
		}
		e := s.exampleOf(&region, excesses, limit)
		e.Review = Fine
		examples = append(examples, e)
	}
	return m.adding(examples...)
}

// LearnDefect returns a copy of m under which p fails, at the worst cell that has a mark.
func (s *Scanner) LearnDefect(m *Model, p *Picture, marks []uint8, kind string, limit float32) (Model, error) {
	const mostRejects = 0.25 // of good pictures, were every region as strong as this one taken for it
	e := s.WorstExample(m, p, marks, limit)
	if e.Excess < min(m.Limit(mostRejects, s.shown), limit) {
		return Model{}, ErrTooFaint
	}
	e.Review, e.Kind = Flawed, kind
	return m.adding(e), nil
}

// LearnAppearances returns a copy of m in which regions that Inspect described have a review.
func (m *Model) LearnAppearances(appearances []Example, review Review) Model {
	examples := slices.DeleteFunc(slices.Clone(appearances), func(e Example) bool { return len(e.Profile) != m.numSignals() })
	for i := range examples {
		examples[i].Review = review
	}
	return m.adding(examples...)
}

// adding returns a copy of m with more reviews. Each replaces the earlier ones
// of the same region, so that a user can correct a mistake.
func (m *Model) adding(reviews ...Example) Model {
	const sameRegion = likeness / 4
	earlier := slices.DeleteFunc(m.Reviews(), func(old Example) bool {
		return slices.ContainsFunc(reviews, func(e Example) bool { return e.gap(&old) < sameRegion })
	})
	return m.WithReviews(append(earlier, reviews...))
}

// Reviews returns the examples that a user reviewed, oldest first.
func (m *Model) Reviews() []Example {
	return slices.DeleteFunc(slices.Clone(m.Examples), func(e Example) bool { return e.Review == "" })
}

// WithReviews returns a copy of m with these reviews in place of its own, as far as they fit its signals.
func (m *Model) WithReviews(reviews []Example) Model {
	reviewed := *m
	reviewed.Examples = slices.DeleteFunc(slices.Clone(m.Examples), func(e Example) bool { return e.Review != "" })
	for _, e := range reviews[max(len(reviews)-maxReviews, 0):] {
		if len(e.Profile) == m.numSignals() {
			reviewed.Examples = append(reviewed.Examples, e)
		}
	}
	return reviewed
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
