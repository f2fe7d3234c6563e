package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"streamcode/classifier"
	"streamcode/internal/order"
)

// maxRivals bounds the memory of an example's scores. The chances of further classes are next to nothing.
const maxRivals = 63

// A shortlist holds an example's scores: those of its best rivals, from the
// highest down, and last that of its true class.
type shortlist struct {
	classes []int32
	scores  []float32
}

// newShortlist takes the scores of all classes, which it overwrites.
func newShortlist(all []float32, class int) shortlist {
	own, excluded := all[class], float32(math.Inf(-1))
	all[class] = excluded
	length := min(len(all), maxRivals+1)
	s := shortlist{order.Largest(make([]int32, length), all, maxRivals, excluded), make([]float32, 0, length)}
	for _, rival := range s.classes {
		s.scores = append(s.scores, all[rival])
	}
	return shortlist{append(s.classes, int32(class)), append(s.scores, own)}
}

// last returns the place of the true class.
func (s shortlist) last() int { return len(s.classes) - 1 }

// class returns the true class.
func (s shortlist) class() int { return int(s.classes[s.last()]) }

// score returns that of a class, or the lowest that is listed.
func (s shortlist) score(class int) float32 {
	if i := slices.Index(s.classes, int32(class)); i >= 0 {
		return s.scores[i]
	}
	return slices.Min(s.scores)
}

// chances returns the probability of each class that is listed.
func (s shortlist) chances(sharpness float64) []float64 {
	chances := make([]float64, len(s.scores))
	classifier.Probabilities(chances, s.scores, sharpness)
	return chances
}

// scored holds the scores of some examples.
type scored []shortlist

// thinned returns an even spread of no more examples than it takes to measure a mean.
func (s scored) thinned(most int) (some scored) {
	for i := 0; i < len(s); i += 1 + len(s)/most {
		some = append(some, s[i])
	}
	return some
}

// shifted returns the examples with an offset added to each class's scores.
func (s scored) shifted(offsets []float32) scored {
	shifted := slices.Clone(s)
	for i, example := range s {
		shifted[i].scores = slices.Clone(example.scores)
		for k, class := range example.classes {
			shifted[i].scores[k] += offsets[class]
		}
	}
	return shifted
}

func (s scored) sharpness() float64 {
	var scores [][]float32
	var places []int
	for _, example := range s.thinned(3000) {
		scores, places = append(scores, example.scores), append(places, example.last())
	}
	return classifier.FitSharpness(scores, places)
}

// trueChances returns the calibrated chance that each example gives its true class.
func (s scored) trueChances() []float64 {
	sharpness := s.thinned(1000).sharpness()
	chances := make([]float64, len(s))
	for i, example := range s {
		chances[i] = example.chances(sharpness)[example.last()]
	}
	return chances
}

// merit is the mean of the trueChances, or 0: an accuracy that still tells
// classifiers apart when few examples are wrong.
func (s scored) merit() float64 { return floats.Sum(s.trueChances()) / float64(max(len(s), 1)) }

func (s scored) confusion(numClasses int) classifier.Confusion {
	c := classifier.NewConfusion(numClasses)
	for _, example := range s {
		best, _ := classifier.Best(example.scores)
		c[example.class()][example.classes[best]]++
	}
	return c
}
