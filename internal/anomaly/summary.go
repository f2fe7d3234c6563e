package anomaly

import (
	"slices"

	"streamcode/internal/order"
	"streamcode/internal/plane"
	"streamcode/internal/simd"
)

// A Summary holds the peak of each signal of a picture at each place.
type Summary struct {
	peaks    []float32 // signal by signal; about lowest where no cell counts
	spreads  []float32 // of each signal over the picture
	traits   []traits
	cells    int
	exposure exposure
}

// present reports whether a peak comes from a cell that counts.
func present(peak float32) bool { return peak > lowest/1e6 }

func (s *Summary) peaksOf(signal int) []float32 { return s.peaks[signal*numPlaces:][:numPlaces] }

// Summarise measures p. Of m, it needs only Colour and Patches.
func (s *Scanner) Summarise(m *Model, p *Picture) *Summary {
	s.load(p, m.Colour)
	summary := &Summary{peaks: make([]float32, 0, m.numSignals()*numPlaces), cells: s.shown, exposure: s.exposure()}
	s.measure(m, p, func(sig signal) { s.addPeaks(summary, sig) })
	return summary
}

// addPeaks appends a signal to a summary.
func (s *Scanner) addPeaks(dst *Summary, sig signal) {
	cols, rows := s.size()
	s.rows.Reset(cols, 2)
	peaks, signs := s.rows.Run(0), s.rows.Run(1)
	plane.Fill(signs, sig.sign)
	for placeY := range placesPerSide {
		plane.Fill(peaks, lowest)
		for y := firstCell(placeY, rows); y < firstCell(placeY+1, rows); y++ {
			simd.Raise(peaks, sig.values.Run(y), signs, s.hidden.Run(y))
		}
		for placeX := range placesPerSide {
			peak := float32(lowest)
			for _, v := range peaks[firstCell(placeX, cols):firstCell(placeX+1, cols)] {
				peak = max(peak, v)
			}
			dst.peaks = append(dst.peaks, peak-sig.sign*sig.centre)
		}
	}
	dst.spreads = append(dst.spreads, sig.spread)
	dst.traits = append(dst.traits, sig.traits)
}

// Repeats reports whether s shows the same spot of a surface as the earlier
// summary does, as the frames of a belt that stands still do. Its small spots
// then differ less between the two than between neighbouring places.
func (s *Summary) Repeats(earlier *Summary) bool {
	const ratio = 0.5
	var overTime, overPlaces []float32
	now, before := s.peaksOf(smallSpots), earlier.peaksOf(smallSpots)
	for place := 1; place < numPlaces; place++ {
		if present(now[place]) && present(before[place]) && present(now[place-1]) {
			overTime = append(overTime, abs(now[place]-before[place]))
			overPlaces = append(overPlaces, abs(now[place]-now[place-1]))
		}
	}
	return len(overTime) > 0 && order.Median(overTime) <= ratio*order.Median(overPlaces)
}

func abs(x float32) float32 { return max(x, -x) }

// A table holds a number for each signal at each place, signal by signal.
type table []float32

// excesses returns the excess of each peak of s.
func (m *Model) excesses(s *Summary) table {
	all := slices.Clone(s.peaks)
	for signal, t := range s.traits {
		divisor := m.divisor(signal, t, s.spreads[signal])
		for i := signal * numPlaces; i < (signal+1)*numPlaces; i++ {
			all[i] = (all[i]/divisor - m.Levels[i]) / m.Units[i]
		}
	}
	return all
}

// worstAt returns the largest number of any signal at a place.
func (t table) worstAt(place int) float32 {
	worst := float32(lowest)
	for i := place; i < len(t); i += numPlaces {
		worst = max(worst, t[i])
	}
	return worst
}
