package models

import (
	"cmp"
	"errors"
	"fmt"
)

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
