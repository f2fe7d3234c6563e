package models

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"streamcode/classifier"
	"streamcode/plugins"
)

// MaxClasses is the most classes that a model has.
const MaxClasses = 2000

// ValidateClasses reports the first thing that is wrong with a list of class names.
func ValidateClasses(classes []string) error {
	if len(classes) < 1 || len(classes) > MaxClasses {
		return fmt.Errorf("a model has 1 to %d classes, not %d", MaxClasses, len(classes))
	}
	for i, name := range classes {
		switch {
		case strings.EqualFold(name, Unknown):
			return fmt.Errorf("no class may be named %q, which is the label for what a model was not taught", name)
		case name == "" || !utf8.ValidString(name):
			return fmt.Errorf("the class name %q is empty or not UTF-8", name)
		case slices.Contains(classes[:i], name):
			return fmt.Errorf("two classes are named %q", name)
		}
	}
	return nil
}

// Validate reports the first thing that is wrong with d.
func (d Descriptor) Validate() error {
	if len(d) == 0 {
		return errors.New("there is no extractor")
	}
	total := 0
	for _, e := range d {
		if err := e.Validate(); err != nil {
			return fmt.Errorf("the extractor %q: %w", e.Name, err)
		}
		if len(e.Scales) != factors(e.Spec) || !positive(e.Scales...) {
			return fmt.Errorf("the extractor %q has wrong scales", e.Name)
		}
		if e.Pooled && e.Points != d.Samples() {
			return errors.New("pooled extractors must give the same number of points a block")
		}
		total += d.Samples() * len(e.Scales) * e.PointLen()
	}
	if total > plugins.MaxBlockLen {
		return fmt.Errorf("the extractors together give %d numbers a block, and the limit is %d", total, plugins.MaxBlockLen)
	}
	return nil
}

// Validate reports the first way in which m's parts do not fit together.
func (m *Model) Validate() error {
	if err := errors.Join(ValidateClasses(m.Classes), m.Preprocessing.Validate(), m.Tolerance.Validate()); err != nil {
		return err
	}
	if len(m.Card.Pictures) != len(m.Classes) {
		return errors.New("the card does not fit the classes")
	}
	for _, p := range m.parts() {
		if err := p.validate(m); err != nil {
			return err
		}
	}
	return nil
}

// fits reports whether l scores m's classes from so many features.
func (m *Model) fits(l *classifier.Linear, features int) bool {
	return l != nil && l.Classes() == m.Outputs() && l.Features() == features && l.Finite()
}

func positive(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !(v > 0 && v < math.MaxFloat32) })
}

func finite(values []float32) bool {
	return !slices.ContainsFunc(values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
}
