package anomaly

import (
	"errors"
	"math"
	"slices"

	"streamcode/internal/simd"
)

// A Model is what was learned from good pictures, and from examples of defects.
type Model struct {
	Colour   bool          `json:"colour"` // whether it has the signals of colour
	Cells    int           `json:"cells"`  // in a typical good picture
	Exposure ExposureRange `json:"exposure"`

	Patches []float32 `json:"-"` // a Gaussian for each level
	Spreads []float32 `json:"-"` // of each signal over a typical good picture

	// A signal's excess is (value − level) / unit. These hold every place of
	// the first signal, then of the second, and so on.
	Levels []float32 `json:"-"`
	Units  []float32 `json:"-"`

	// HeldOut holds the excess of good pictures that Levels and Units were not learned from, rising.
	HeldOut []float32 `json:"-"`

	// Evidence, if there were marked defects, holds the weights of a regression on the signals.
	Evidence []float32 `json:"-"`
	Examples []Example `json:"examples,omitempty"`
}

// numSignals returns how many signals Scanner.measure emits.
func (m *Model) numSignals() int {
	const grey, colour = 34, 12
	if m.Colour {
		return grey + colour
	}
	return grey
}

// Arrays returns the model's long lists of numbers by name, which JSON leaves out.
func (m *Model) Arrays() map[string]*[]float32 {
	return map[string]*[]float32{
		"patches": &m.Patches, "spreads": &m.Spreads, "levels": &m.Levels, "units": &m.Units,
		"held_out": &m.HeldOut, "evidence": &m.Evidence,
	}
}

// Validate reports whether m is safe to use.
func (m *Model) Validate() error {
	n := m.numSignals()
	switch {
	case len(m.Patches) != numLevels*simd.GaussianLen, len(m.Spreads) != n,
		len(m.Levels) != n*numPlaces, len(m.Units) != n*numPlaces,
		len(m.Evidence) != 0 && len(m.Evidence) != 2*n+1,
		slices.ContainsFunc(m.Examples, func(e Example) bool { return len(e.Profile) != n }):
		return errors.New("the detector's arrays do not fit its signals")
	case m.Cells < 1, len(m.HeldOut) == 0, !slices.IsSorted(m.HeldOut):
		return errors.New("the detector has no proper record of its good pictures")
	case slices.Min(m.Units) <= 0, slices.Min(m.Spreads) <= 0:
		return errors.New("the detector has a scale that is not positive")
	}
	for _, values := range m.Arrays() {
		if slices.ContainsFunc(*values, func(v float32) bool { return !(math.Abs(float64(v)) < 1e12) }) {
			return errors.New("the detector has a number that is out of range")
		}
	}
	return nil
}

// divisor returns what a signal is divided by, in a frame over which it has the
// given spread. A large flaw widens that spread, and must not hide behind it.
func (m *Model) divisor(signal int, t traits, spread float32) float32 {
	const ownShare, most = 0.8, 4
	if t.leastSpread == 0 {
		return 1
	}
	typical := m.Spreads[signal]
	spread = max(spread, t.leastSpread)
	blend := float32(math.Sqrt(float64(ownShare*spread*spread + (1-ownShare)*typical*typical)))
	return min(blend, most*typical)
}
