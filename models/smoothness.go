package models

import "errors"

// A Tone describes how much there is to see in a block, in grey levels.
type Tone struct {
	Contrast   uint8 // seven times its pixels' mean deviation, which is about their range
	Brightness uint8 // their mean
}

// Textured is the contrast from which a block is never taken for featureless.
const Textured = 32

// Smoothness says which featureless blocks each class was taught. A descriptor
// that ignores exposure cannot tell: to it, faint noise is as good as a weave.
type Smoothness []SmoothLimits

// SmoothLimits bound the tones of one class's blocks.
type SmoothLimits struct {
	LeastContrast uint8 `json:"least_contrast"`
	Darkest       uint8 `json:"darkest"`
	Brightest     uint8 `json:"brightest"`
}

// Allows reports whether a block of the given tone can be of a class.
// A model without limits allows any.
func (s Smoothness) Allows(class int, t Tone) bool {
	if s == nil || t.Contrast >= Textured {
		return true
	}
	return t.Contrast >= s[class].LeastContrast && t.Brightness >= s[class].Darkest && t.Brightness <= s[class].Brightest
}

func (Smoothness) store(arrays)           {}
func (Smoothness) restore(arrays, *Model) {}

func (s Smoothness) validate(m *Model) error {
	if len(s) != len(m.Classes) {
		return errors.New("the limits of smoothness do not fit the classes")
	}
	return nil
}
