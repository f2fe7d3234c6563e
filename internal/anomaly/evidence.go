package anomaly

import (
	"cmp"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Marked defects teach which signals tell a flaw from the oddities of good
// pictures. A logistic regression weighs them at each place, and that evidence
// is averaged with the plain excess. So a flaw of another kind still counts.
const (
	evidenceShare = 0.5
	leastEvidence = -1 // below which it says nothing, and would only disturb the map
)

// A Defect is the summary of a flawed picture.
type Defect struct {
	*Summary
	places []int // where the flaw is
}

// SummariseDefect measures p. Marks has a byte for each pixel, not zero on the
// flaw; nil says that it may be anywhere.
func (s *Scanner) SummariseDefect(m *Model, p *Picture, marks []uint8) Defect {
	d := Defect{Summary: s.Summarise(m, p)}
	cols, rows := s.size()
	for _, cell := range markedCells(p, marks) {
		d.places = append(d.places, placeOf(cell, cols, rows))
	}
	slices.Sort(d.places)
	d.places = slices.Compact(d.places)
	return d
}

// markedCells returns the cells that hold a mark, or all if there is none.
func markedCells(p *Picture, marks []uint8) (cells []image.Point) {
	everywhere := marks == nil || slices.Max(marks) == 0
	for top := 0; top < p.Height; top += Cell {
		for left := 0; left < p.Width; left += Cell {
			marked := everywhere
			for y := top; y < min(top+Cell, p.Height) && !marked; y++ {
				marked = slices.Max(marks[y*p.Width:][left:min(left+Cell, p.Width)]) > 0
			}
			if marked {
				cells = append(cells, image.Pt(left/Cell, top/Cell))
			}
		}
	}
	return cells
}

// featuresOf returns a function that gives what the regression sees of a place,
// valid until its next call. That is each signal's excess, then the excess that
// its value would have at an average place, and last 1. Large ones are drawn in.
func (m *Model) featuresOf(excesses table) func(place int) []float64 {
	n := m.numSignals()
	levels, units := make([]float32, n), make([]float32, n)
	for i, level := range m.Levels {
		levels[i/numPlaces] += level / numPlaces
		units[i/numPlaces] += m.Units[i] / numPlaces
	}
	drawIn := func(excess float32) float64 {
		x := float64(max(excess, -2*baseline))
		return x / (2 + math.Abs(x)/4) // from -2 to 4
	}
	features := slices.Repeat([]float64{1}, 2*n+1)
	return func(place int) []float64 {
		for signal := range n {
			i := signal*numPlaces + place
			value := excesses[i]*m.Units[i] + m.Levels[i]
			features[signal], features[n+signal] = drawIn(excesses[i]), drawIn((value-levels[signal])/units[signal])
		}
		return features
	}
}

// evidence returns the weighted sum of the features at every place.
func (m *Model) evidence(excesses table) []float32 {
	sums, features := make([]float32, numPlaces), m.featuresOf(excesses)
	for place := range sums {
		for i, x := range features(place) {
			sums[place] += m.Evidence[i] * float32(x)
		}
	}
	return sums
}

// worstExcess returns the excess of a whole picture.
func (m *Model) worstExcess(excesses table) float32 {
	worst := float32(-baseline)
	if m.Evidence == nil {
		return max(worst, slices.Max(excesses))
	}
	for place, evidence := range m.evidence(excesses) {
		worst = max(worst, (1-evidenceShare)*excesses.worstAt(place)+evidenceShare*max(evidence, leastEvidence))
	}
	return worst
}

// fitEvidence contrasts the worst places of the defects with those of the good pictures.
func (f *fitting) fitEvidence(defects []Defect) {
	const perDefect, perGood = 3, 20
	everywhere := make([]int, numPlaces)
	for place := range everywhere {
		everywhere[place] = place
	}
	var flawed, sound [][]float64
	for _, d := range defects {
		flawed = append(flawed, f.worstFeatures(f.excesses(d.Summary), d.places, perDefect)...)
	}
	for _, excesses := range f.heldOut {
		sound = append(sound, f.worstFeatures(excesses, everywhere, perGood)...)
	}
	f.Evidence = nil
	for _, weight := range logisticRegression(flawed, sound) {
		f.Evidence = append(f.Evidence, float32(weight))
	}

	// The evidence becomes an excess like that of any signal.
	var worst moments
	for i, excesses := range f.heldOut {
		worst.add(float64(slices.Max(f.evidence(excesses))), f.weights[i])
	}
	usual := worst.normal(normal{deviation: 1}, 0, 2)
	f.Evidence[len(f.Evidence)-1] -= float32(usual.mean)
	for i := range f.Evidence {
		f.Evidence[i] /= float32(usual.deviation)
	}
}

// worstFeatures returns the features of the worst of some places, at most count.
func (m *Model) worstFeatures(excesses table, places []int, count int) (all [][]float64) {
	var worst [numPlaces]float32
	for _, place := range places {
		worst[place] = excesses.worstAt(place)
	}
	places = slices.Clone(places)
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(worst[b], worst[a]) })
	features := m.featuresOf(excesses)
	for _, place := range places[:min(count, len(places))] {
		all = append(all, slices.Clone(features(place)))
	}
	return all
}

// logisticRegression minimises, by Newton's method,
//
//	mean over flawed of log(1+e^(−w·x)) + mean over sound of log(1+e^(w·x)) + ridge·‖w‖²/2.
func logisticRegression(flawed, sound [][]float64) []float64 {
	const steps, ridge = 12, 0.1
	n := len(sound[0])
	weights := mat.NewVecDense(n, nil)
	for range steps {
		gradient, hessian := mat.NewVecDense(n, nil), mat.NewSymDense(n, nil)
		gradient.ScaleVec(ridge, weights)
		for i := range n {
			hessian.SetSym(i, i, ridge)
		}
		for target, rows := range [][][]float64{sound, flawed} {
			for _, row := range rows {
				x, share := mat.NewVecDense(n, row), 1/float64(len(rows))
				chance := 1 / (1 + math.Exp(-floats.Dot(weights.RawVector().Data, row)))
				gradient.AddScaledVec(gradient, share*(chance-float64(target)), x)
				hessian.SymRankOne(hessian, share*chance*(1-chance), x)
			}
		}
		var step mat.VecDense
		_ = step.SolveVec(hessian, gradient) // the ridge keeps it far from singular
		weights.SubVec(weights, &step)
	}
	return weights.RawVector().Data
}
