package anomaly

import (
	"streamcode/internal/plane"
	"streamcode/internal/simd"
)

// A signal is a map that is high where a cell may be flawed in one way.
type signal struct {
	values *plane.Plane
	sign   float32 // −1 if low values are the suspect ones
	traits

	centre, spread float32 // of the values over the frame; 0 and 1 unless it is centred
}

// high returns the signal in which high values are suspect.
func (s *Scanner) high(values *plane.Plane, t traits) signal {
	sig := signal{values: values, sign: 1, traits: t, spread: 1}
	if t.centred {
		sig.centre, sig.spread = s.medianAndSpread(values)
	}
	return sig
}

// inverted returns the signal in which the other values are suspect.
func (sig signal) inverted() signal {
	sig.sign = -sig.sign
	return sig
}

// traits say how a signal is compared with that of good pictures. Brightness
// and colour are measured in powers of two.
type traits struct {
	// centred takes the frame's median away, which cancels a change of light or focus.
	centred bool
	// leastSpread, if positive, divides the signal by its spread over the frame,
	// which cancels a change of contrast or noise. That spread is at least this.
	leastSpread float32
	// leastDeviation is the least that good pictures are taken to vary at a place.
	leastDeviation float32
	// caution is taken from the excess of a signal that light alone can raise.
	caution float32
	// worst is how the worst place of a good picture is taken to vary, in deviations,
	// until there are enough pictures to tell. Zero means what is common.
	worst normal
	// coarse says that it reaches far beyond a small flaw, and so cannot outline one.
	coarse bool
}

func (t traits) coarsened() traits {
	t.coarse = true
	return t
}

var (
	novelty         = traits{leastDeviation: 0.1, coarse: true, worst: normal{2.5, 0.6}}
	wideNovelty     = traits{leastDeviation: 0.2, coarse: true, worst: normal{2.5, 0.6}}
	relativeNovelty = traits{centred: true, leastDeviation: 0.1, coarse: true, worst: normal{2.5, 0.6}}
	contrast        = traits{centred: true, leastSpread: 0.002, leastDeviation: 0.5}
	surprise        = traits{centred: true, leastSpread: 0.4, leastDeviation: 0.5, worst: normal{5, 1.5}}
	brightness      = traits{centred: true, leastDeviation: 0.05, caution: 2}
	relativeHue     = traits{centred: true, leastDeviation: 0.015}
	hue             = traits{leastDeviation: 0.05, caution: 2}
)

// The filters, in the units of the plane that they are applied to.
var (
	slightBlur, fineBlur, mediumBlur, wideBlur = plane.Blur(0.75), plane.Blur(1), plane.Blur(1.73), plane.Blur(3)

	neighbourBlocks = plane.Blur(1.5)

	// Thin lines are 54 pixels long after two passes, and 270 after the third. Faint ones are about 160.
	thinLines = [][][]plane.Tap{
		{plane.Box(3, 1, 0), plane.Box(9, 3, 0), plane.Box(5, 27, 0)},
		{plane.Box(3, 0, 1), plane.Box(9, 0, 3), plane.Box(5, 0, 27)},
	}
	faintLines = [][][]plane.Tap{
		{plane.Box(5, 1, 0), plane.Box(9, 5, 0)},
		{plane.Box(5, 0, 1), plane.Box(9, 0, 5)},
		{plane.Box(5, 1, 1), plane.Box(5, 5, 5)},
		{plane.Box(5, 1, -1), plane.Box(5, 5, -5)},
	}
)

// smallSpots is the number of the signal for bright spots of a cell's size.
const smallSpots = 10

// measure calls emit with each signal of the loaded picture, always in the same
// order. A signal's plane is overwritten by the next.
func (s *Scanner) measure(m *Model, p *Picture, emit func(signal)) {
	s.measureFineContrast(emit)
	s.measureContrast(emit)
	s.measureSurprise(m.Patches, emit)
	s.work.Filter(&s.cells, &s.levels[cellLevel], mediumBlur...)
	emitBothSigns(s.high(&s.cells, brightness), emit)
	if m.Colour {
		s.measureColour(emit)
	}
	s.measureNovelty(p, emit)
}

func emitBothSigns(sig signal, emit func(signal)) {
	emit(sig)
	emit(sig.inverted())
}

// measureNovelty gives the dictionary's view of each block, alone and with its neighbours.
func (s *Scanner) measureNovelty(p *Picture, emit func(signal)) {
	const leastNovelty = 0.01
	s.band.Reset((p.Width+simd.Side-1)/simd.Side, (p.Height+simd.Side-1)/simd.Side)
	plane.Fill(s.band.Pix, leastNovelty)
	for y := range s.band.Height {
		for x := range s.band.Width {
			s.band.Row(y)[x] = max(p.Novelty(y*s.band.Width+x), leastNovelty)
		}
	}
	s.band.Log(0)
	s.enlarge(&s.cells, &s.band)
	emit(s.high(&s.cells, novelty))
	emit(s.high(&s.cells, relativeNovelty))
	s.work.Filter(&s.band, &s.band, neighbourBlocks...)
	s.enlarge(&s.cells, &s.band)
	emit(s.high(&s.cells, wideNovelty))
}

// measureFineContrast finds spots and lines that are narrower than a cell.
func (s *Scanner) measureFineContrast(emit func(signal)) {
	emitExtremes := func(fine *plane.Plane, t traits) {
		s.work.Pool(&s.cells, fine, simd.Larger)
		emit(s.high(&s.cells, t))
		s.work.Pool(&s.cells, fine, simd.Smaller)
		emit(s.high(&s.cells, t).inverted())
	}
	s.work.Filter(&s.band, &s.levels[0], slightBlur...)
	s.work.Filter(&s.blurred, &s.band, mediumBlur...)
	s.band.Subtract(&s.band, &s.blurred)
	emitExtremes(&s.band, contrast)
	s.clip(&s.band)
	for _, line := range thinLines {
		s.work.Filter(&s.blurred, &s.band, line[:2]...)
		emitExtremes(&s.blurred, contrast)
		s.work.Filter(&s.blurred, &s.blurred, line[2])
		emitExtremes(&s.blurred, contrast.coarsened())
	}
}

// measureContrast finds spots of two sizes, and long lines in four directions.
func (s *Scanner) measureContrast(emit func(signal)) {
	s.work.Filter(&s.band, &s.levels[cellLevel], slightBlur...)
	s.work.Filter(&s.blurred, &s.band, fineBlur...)
	s.band.Subtract(&s.band, &s.blurred)
	emitBothSigns(s.high(&s.band, contrast), emit)

	s.work.Filter(&s.cells, &s.blurred, wideBlur...)
	s.cells.Subtract(&s.blurred, &s.cells)
	emitBothSigns(s.high(&s.cells, contrast), emit)

	s.clip(&s.band)
	for _, line := range faintLines {
		s.work.Filter(&s.cells, &s.band, line...)
		emitBothSigns(s.high(&s.cells, contrast.coarsened()), emit)
	}
}

// measureSurprise finds patterns that good pictures lack, in small and in wide
// windows. Too little surprise over a wide window means that the pattern is missing.
func (s *Scanner) measureSurprise(patches []float32, emit func(signal)) {
	for level := range s.levels {
		s.surprise(&s.band, level, patches[level*simd.GaussianLen:][:simd.GaussianLen])
		s.work.Filter(&s.cells, &s.band, fineBlur...)
		narrow := surprise
		narrow.coarse = level > cellLevel
		emit(s.high(&s.cells, narrow))
		s.clip(&s.band)
		s.work.Filter(&s.cells, &s.band, wideBlur...)
		wide := s.high(&s.cells, surprise.coarsened())
		emit(wide)
		if level == 0 {
			missing := wide.inverted()
			missing.coarse, missing.caution = false, 1
			emit(missing)
		}
	}
}

// measureColour compares red and blue with green, in spots and in wide windows.
func (s *Scanner) measureColour(emit func(signal)) {
	blue, green, red := &s.channels[0], &s.channels[1], &s.channels[2]
	for _, channel := range []*plane.Plane{red, blue} {
		s.band.Subtract(channel, green)
		s.work.Filter(&s.cells, &s.band, slightBlur...)
		emitBothSigns(s.high(&s.cells, relativeHue), emit)
		s.work.Filter(&s.cells, &s.band, wideBlur...)
		emitBothSigns(s.high(&s.cells, relativeHue.coarsened()), emit)
		emitBothSigns(s.high(&s.cells, hue.coarsened()), emit)
	}
}

// clip limits the outliers of p. A filter that gathers faint evidence from far
// around would otherwise spread one strong spot over all its reach.
func (s *Scanner) clip(p *plane.Plane) {
	const spreads = 5
	median, spread := s.medianAndSpread(p)
	s.work.Clamp(p, p, median-spreads*spread, median+spreads*spread)
}
