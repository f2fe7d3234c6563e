package anomaly

// A dead light or a covered lens changes the whole frame alike, which most signals
// are made to ignore. So a frame's exposure is checked apart from them.

// An exposure holds the median and the spread of a frame's brightness, in powers of two.
type exposure struct{ brightness, contrast float32 }

func (s *Scanner) exposure() (e exposure) {
	e.brightness, e.contrast = s.medianAndSpread(&s.levels[cellLevel])
	return e
}

// An ExposureRange holds the extremes among the good pictures.
type ExposureRange struct {
	Darkest       float32 `json:"darkest"`
	Brightest     float32 `json:"brightest"`
	LeastContrast float32 `json:"least_contrast"`
}

func exposureRange(good []Good) ExposureRange {
	r := ExposureRange{Darkest: -lowest, Brightest: lowest, LeastContrast: -lowest}
	for _, g := range good {
		e := g.exposure
		r = ExposureRange{min(r.Darkest, e.brightness), max(r.Brightest, e.brightness), min(r.LeastContrast, e.contrast)}
	}
	return r
}

// leastExcess returns the excess that every cell of a frame has for its exposure:
// one far above any limit if it is twice as dark or bright as any good picture, or blank.
func (r ExposureRange) leastExcess(e exposure) float32 {
	const (
		leeway      = 1 // a power of two
		blankFactor = 5 // by which a blank frame has less contrast than any good picture
		unusable    = 100
	)
	if e.brightness < r.Darkest-leeway || e.brightness > r.Brightest+leeway || blankFactor*e.contrast < r.LeastContrast {
		return unusable
	}
	return lowest
}
