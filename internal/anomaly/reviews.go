package anomaly

import (
	"errors"
	"image"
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

// maxReviews bounds the reviews that a model keeps; the oldest give way.
const maxReviews = 5000

// ErrTooFaint says that a defect cannot be learned.
var ErrTooFaint = errors.New("nothing there stands out more than in many good pictures, so learning it would reject those too")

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
