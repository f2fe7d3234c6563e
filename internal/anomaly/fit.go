package anomaly

import (
	"cmp"
	"slices"

	"streamcode/internal/order"
)

// A Good is the summary of a good picture.
type Good struct {
	*Summary
	// Repeat says that it shows the same as the one before it. Such a run counts as one picture.
	Repeat bool
}

// numFolds is the number of runs into which the good pictures are cut, to be
// held out in turn. Neighbours tend to be alike, so they stay together.
const numFolds = 5

// Fit returns m, which has its Colour and Patches, completed from one or more
// good pictures in the order in which they were taken, and any marked defects.
func Fit(m Model, good []Good, defects []Defect) Model {
	f := newFitting(&m, good)
	f.fitSignals()
	if len(defects) > 0 {
		f.fitEvidence(defects)
	}
	m.Exposure = exposureRange(good)
	m.HeldOut = nil
	for i, g := range good {
		if !g.Repeat {
			m.HeldOut = append(m.HeldOut, m.worstExcess(f.heldOut[i]))
		}
	}
	slices.Sort(m.HeldOut)
	return m
}

// A fitting is a model in the making.
type fitting struct {
	*Model
	good    []Good
	weights []float64 // of each picture; those of a run of repeats add up to 1
	heldOut []table   // the excesses of each picture, had it not been learned from
}

func newFitting(m *Model, good []Good) *fitting {
	f := &fitting{Model: m, good: good}
	var cells []float32
	for start := 0; start < len(good); {
		n := 1
		for start+n < len(good) && good[start+n].Repeat {
			n++
		}
		f.weights = append(f.weights, slices.Repeat([]float64{1 / float64(n)}, n)...)
		cells = append(cells, float32(good[start].cells))
		start += n
	}
	m.Cells = max(int(order.Median(cells)), 1)
	for range good {
		f.heldOut = append(f.heldOut, make(table, m.numSignals()*numPlaces))
	}
	return f
}

func (f *fitting) fitSignals() {
	f.Spreads, f.Levels, f.Units = nil, nil, nil
	for signal, t := range f.good[0].traits {
		var spreads []float32
		for _, g := range f.good {
			spreads = append(spreads, g.spreads[signal])
		}
		f.Spreads = append(f.Spreads, max(float32(order.Median(spreads)), t.leastSpread, 1e-6))
		f.fitSignal(signal, t)
	}
}

// fitSignal appends the levels and units of one signal, and fills in its held-out excesses.
func (f *fitting) fitSignal(signal int, t traits) {
	// Each step works in place on the signal's part of f.heldOut.
	values := make([][]float32, len(f.good))
	for i, g := range f.good {
		values[i] = f.heldOut[i][signal*numPlaces:][:numPlaces]
		divisor := f.divisor(signal, t, g.spreads[signal])
		for place, peak := range g.peaksOf(signal) {
			values[i][place] = peak / divisor
		}
	}
	usual := f.standardiseByPlace(values, t)
	worst := f.standardiseByWorst(values, t)
	for _, place := range usual {
		f.Levels = append(f.Levels, float32(place.mean+worst.mean*place.deviation))
		f.Units = append(f.Units, float32(place.deviation*worst.deviation))
	}
}

// standardiseByPlace compares each picture's values with those of the other
// folds at the same place. It returns what is usual over all pictures.
func (f *fitting) standardiseByPlace(values [][]float32, t traits) []normal {
	foldOf := func(i int) int { return i * numFolds / len(values) }
	var others [numFolds][numPlaces]moments
	var all [numPlaces]moments
	for i, picture := range values {
		for place, v := range picture {
			if present(v) {
				others[foldOf(i)][place].add(float64(v), -f.weights[i])
				all[place].add(float64(v), f.weights[i])
			}
		}
	}
	overall, typical := usualByPlace(all[:], t)
	var usual [numFolds][]normal
	for fold := range others {
		for place := range numPlaces {
			others[fold][place].join(all[place])
		}
		usual[fold], _ = usualByPlace(others[fold][:], t)
		if f.showsOnePicture() {
			usual[fold] = withoutLayout(overall, typical)
		}
	}
	for i, picture := range values {
		for place, v := range picture {
			picture[place] = usual[foldOf(i)][place].standardise(v)
		}
	}
	return overall
}

func (f *fitting) showsOnePicture() bool {
	return !slices.ContainsFunc(f.good[1:], func(g Good) bool { return !g.Repeat })
}

// standardiseByWorst compares each picture's values with the worst values of
// all other pictures. It returns the distribution of the worst values.
func (f *fitting) standardiseByWorst(values [][]float32, t traits) normal {
	common := normal{mean: 4, deviation: 0.8}
	prior := cmp.Or(t.worst, common)
	// The dictionary has seen a repeated picture in every fold, so its novelty is too low.
	if prior.mean < common.mean && slices.ContainsFunc(f.good, func(g Good) bool { return g.Repeat }) {
		prior = common
	}
	estimate := func(m moments) normal {
		// Few pictures lean on what is common. And where pictures hardly differ,
		// four deviations above the mean must still be something rare.
		const leastDeviation, leastRare = 0.3, 4
		n := m.normal(prior, 1, 2)
		n.deviation = max(n.deviation, leastDeviation)
		n.mean = max(n.mean, leastRare-4*n.deviation) + float64(t.caution)*n.deviation
		return n
	}
	var all moments
	worst := make([]float64, len(values))
	for i, picture := range values {
		worst[i] = float64(max(slices.Max(picture), -baseline))
		all.add(worst[i], f.weights[i])
	}
	for i, picture := range values {
		others := all
		others.add(worst[i], -f.weights[i])
		usual := estimate(others)
		for place, v := range picture {
			picture[place] = usual.standardise(v)
		}
	}
	return estimate(all)
}
