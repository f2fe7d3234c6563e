package models

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"streamcode/internal/anomaly"
)

// IsDetector reports whether a model of these classes is a detector: one that
// knows only the good surface, and gives each frame a score and a verdict.
func IsDetector(classes []string) bool { return len(classes) == 1 }

// A Detector is the part of a model of one class that finds flaws finer than a
// block. Models of points and those of version 1 lack it, and go by Novelty alone.
type Detector struct {
	Learned anomaly.Model `json:"learned"`
	// Threshold divides every score.
	Threshold float64 `json:"threshold"`
}

const detectorPrefix = "detector_"

func (d *Detector) store(a arrays) {
	for name, values := range d.Learned.Arrays() {
		a[detectorPrefix+name] = *values
	}
}

func (d *Detector) restore(a arrays, _ *Model) {
	for name, values := range d.Learned.Arrays() {
		*values = a[detectorPrefix+name]
	}
}

func (d *Detector) validate(m *Model) error {
	if !IsDetector(m.Classes) || !positive(d.Threshold) {
		return errors.New("the detector does not fit the model")
	}
	return d.Learned.Validate()
}

// framesPerHour is how many more chances to fail an hour of video has than a picture.
const framesPerHour = 30 * 60 * 60

// Limit returns the excess at which a picture, or a frame of video, of so many
// pixels has the score 1. m must have a Detector.
func (m *Model) Limit(pixels int, still bool, threshold float64) float32 {
	rate := m.Tolerance.Rate()
	if !still {
		rate /= framesPerHour
	}
	limit := m.Detector.Learned.Limit(rate, pixels/(anomaly.Cell*anomaly.Cell))
	return anomaly.Scaled(limit, m.Detector.Threshold*threshold)
}

// Caveat says, unless it is empty, why m may not keep to its rate of false rejects.
func (m *Model) Caveat() string {
	if m.Detector == nil {
		return ""
	}
	rate, have := m.Tolerance.Rate(), len(m.Detector.Learned.HeldOut)
	need := int(math.Ceil(1/rate)) - 1
	if have >= need {
		return ""
	}
	return fmt.Sprintf("too few good pictures to support %.4g%% false rejects: it takes %d that differ, and there are %d, so the limit is an estimate",
		100*rate, need, have)
}

// DetectorLines puts the settings of a detector into words. Other models have none.
func (m *Model) DetectorLines() (lines []string) {
	if d := m.Detector; d != nil {
		heldOut, limit := d.Learned.HeldOut, m.Limit(0, true, 1)
		passed, _ := slices.BinarySearch(heldOut, limit)
		lines = append(lines, fmt.Sprintf("set to reject %.4g%% of good pictures; %d of %d held out would fail",
			100*m.Tolerance.Rate(), len(heldOut)-passed, len(heldOut)))
		if d.Threshold != 1 {
			lines = append(lines, fmt.Sprintf("scores are divided by %.3g", d.Threshold))
		}
		if kinds := d.Learned.Kinds(); len(kinds) > 0 {
			lines = append(lines, fmt.Sprintf("names the defects %q", kinds))
		}
	}
	unit := "pixels"
	if m.Tolerance.PixelSize > 0 {
		unit = "mm²"
		lines = append(lines, fmt.Sprintf("a pixel is %g mm wide", m.Tolerance.PixelSize))
	}
	if m.Tolerance.MinArea > 0 {
		lines = append(lines, fmt.Sprintf("ignores flaws of less than %g %s", m.Tolerance.MinArea, unit))
	}
	return lines
}

// A Review is what a detector has learned from a user's word on one region. It can be stored as JSON.
type Review = anomaly.Example

// Reviews returns those that m has learned, oldest first.
func (m *Model) Reviews() []Review {
	if m.Detector == nil {
		return nil
	}
	return m.Detector.Learned.Reviews()
}

// WithReviews returns m with these reviews in place of its own. They may come from
// another detector of the same surface; any that m cannot use are left out.
func (m *Model) WithReviews(reviews []Review) *Model {
	if m.Detector == nil {
		return m
	}
	reviewed := *m
	reviewed.Detector = &Detector{Learned: m.Detector.Learned.WithReviews(reviews), Threshold: m.Detector.Threshold}
	return &reviewed
}
