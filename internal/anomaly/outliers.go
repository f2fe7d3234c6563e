package anomaly

import (
	"cmp"
	"slices"

	"streamcode/internal/order"
)

// Outliers returns the indices of the pictures that do not belong among the
// good ones, rising. m has its Colour and Patches.
//
// Several such pictures would hide each other, so the most suspect are first
// left out together. Those are outliers that a model of the rest then finds
// far worse than any of so many good pictures should be.
func Outliers(m Model, good []Good) []int {
	const (
		leastPictures = 8
		mostShare     = 0.2  // of the pictures, that may be outliers
		chance        = 0.01 // that any of the good pictures passes the limit
		margin        = 1.25 // the least score of an outlier, at that limit
	)
	if len(good) < leastPictures {
		return nil
	}
	f := newFitting(&m, good)
	f.fitSignals()
	suspects := f.suspects(int(mostShare * float64(len(good))))
	if len(suspects) == 0 {
		return nil
	}
	m = Fit(m, Without(good, suspects), nil)
	outliers := slices.DeleteFunc(suspects, func(i int) bool {
		limit := m.Limit(chance/float64(len(m.HeldOut)), good[i].cells)
		return Score(m.worstExcess(m.excesses(good[i].Summary)), limit) < margin
	})
	slices.Sort(outliers)
	return outliers
}

// Without returns the good pictures but for those with the given indices.
func Without(good []Good, indices []int) (rest []Good) {
	runStarted := false
	for i, g := range good {
		runStarted = runStarted && g.Repeat
		if !slices.Contains(indices, i) {
			rest = append(rest, Good{Summary: g.Summary, Repeat: runStarted})
			runStarted = true
		}
	}
	return rest
}

// suspects returns the pictures, at most count, in which some signal lies
// furthest above its median over all pictures.
func (f *fitting) suspects(count int) []int {
	const leastSuspect = 10 // median absolute deviations
	suspicion := make([]float32, len(f.good))
	for signal := range f.numSignals() {
		worst := make([]float32, len(f.good))
		for i, excesses := range f.heldOut {
			worst[i] = slices.Max(excesses[signal*numPlaces:][:numPlaces])
		}
		median, deviation := order.MedianAndDeviation(worst)
		for i, v := range worst {
			if v > 0 {
				suspicion[i] = max(suspicion[i], (v-median)/max(deviation, 1e-3))
			}
		}
	}
	var suspects []int
	for i, v := range suspicion {
		if v > leastSuspect {
			suspects = append(suspects, i)
		}
	}
	slices.SortStableFunc(suspects, func(a, b int) int { return cmp.Compare(suspicion[b], suspicion[a]) })
	return suspects[:min(len(suspects), count)]
}
