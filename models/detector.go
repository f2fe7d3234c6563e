package models

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"streamcode/internal/anomaly"
)

// IsDetector reports whether a model of these classes is a detector: one that
// knows only the good surface, and gives each frame a score and a verdict.
func IsDetector(classes []string) bool { return len(classes) == 1 }

// A Tolerance says what a detector rejects. It can be changed after training.
// A field that is zero has its default.
type Tolerance struct {
	// FalseRejects is the share of good pictures that may fail, or of the hours of good video.
	FalseRejects float64 `json:"false_rejects,omitempty"`
	// PixelSize is the side of a pixel of the source, in millimetres.
	PixelSize float64 `json:"pixel_size,omitempty"`
	// MinArea is the least area of a defect: in square millimetres if there is
	// a PixelSize, and otherwise in the pixels of the source.
	MinArea float64 `json:"min_area,omitempty"`
}

// The default and the range of Tolerance.FalseRejects.
const (
	DefaultFalseRejects = 0.02
	MinFalseRejects     = 1e-6
	MaxFalseRejects     = 0.5
)

// Validate reports whether a setting is out of its range.
func (t Tolerance) Validate() error {
	if t.FalseRejects != 0 && !(t.FalseRejects >= MinFalseRejects && t.FalseRejects <= MaxFalseRejects) {
		return fmt.Errorf("the rate of false rejects is a fraction from %g to %g, such as 0.02 for 2%%", MinFalseRejects, MaxFalseRejects)
	}
	if t.PixelSize != 0 && !positive(t.PixelSize) || t.MinArea != 0 && !positive(t.MinArea) {
		return errors.New("the size of a pixel and the least area cannot be negative or infinite")
	}
	return nil
}

// Rate returns FalseRejects or its default.
func (t Tolerance) Rate() float64 { return cmp.Or(t.FalseRejects, DefaultFalseRejects) }

// MinPixels returns MinArea in the pixels of the source.
func (t Tolerance) MinPixels() float64 {
	side := cmp.Or(t.PixelSize, 1)
	return t.MinArea / (side * side)
}

// ErrNoDetector says that a setting needs a model of one class.
var ErrNoDetector = errors.New("false rejects, pixel sizes, least areas and marked defects are for a detector: a model of one class of pictures")

// WithTolerance returns a copy of the detector m with another tolerance.
func (m *Model) WithTolerance(t Tolerance) (*Model, error) {
	switch {
	case !IsDetector(m.Classes):
		return nil, ErrNoDetector
	case m.Detector == nil && t.FalseRejects != 0:
		return nil, errors.New("the model has no record of its good pictures to set a rate by: train it again")
	}
	changed := *m
	changed.Tolerance, changed.version1Fingerprint = t, ""
	return &changed, t.Validate()
}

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
