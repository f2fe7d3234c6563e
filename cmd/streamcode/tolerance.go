package main

import (
	"github.com/spf13/cobra"

	"streamcode/models"
)

// toleranceFlags say what a detector rejects.
type toleranceFlags struct {
	values models.Tolerance
	given  func(flag string) bool // nil for a command without these flags
}

func (f *toleranceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.given = flags.Changed
	flags.Float64Var(&f.values.FalseRejects, "false-rejects", models.DefaultFalseRejects,
		"the `RATE` at which a detector may fail good pictures, or hours of good video; a model keeps its own")
	flags.Float64Var(&f.values.PixelSize, "pixel-size", 0, "the side of a pixel of the source in `MILLIMETRES`, for the sizes of defects")
	flags.Float64Var(&f.values.MinArea, "min-area", 0, "a detector passes flaws below this `AREA`: in mm² if there is a pixel size, else in pixels")
}

// apply returns t with what the flags replace in it.
func (f *toleranceFlags) apply(t models.Tolerance) (models.Tolerance, error) {
	if f.given == nil {
		return t, nil
	}
	if f.given("false-rejects") {
		if f.values.FalseRejects == 0 {
			return t, usagef("--false-rejects cannot be 0: no limit is sure to pass every good part")
		}
		t.FalseRejects = f.values.FalseRejects
	}
	if f.given("pixel-size") {
		minPixels := t.MinPixels()
		t.PixelSize, t.MinArea = f.values.PixelSize, minPixels
		if t.PixelSize > 0 { // the same flaws pass, in the new unit
			t.MinArea *= t.PixelSize * t.PixelSize
		}
	}
	if f.given("min-area") {
		t.MinArea = f.values.MinArea
	}
	if err := t.Validate(); err != nil {
		return t, usageError{err}
	}
	return t, nil
}

// adjust returns m with the tolerance that the flags give it.
func (f *toleranceFlags) adjust(m *models.Model) (*models.Model, error) {
	t, err := f.apply(m.Tolerance)
	if err != nil || t == m.Tolerance {
		return m, err
	}
	if m, err = m.WithTolerance(t); err != nil {
		return nil, usageError{err}
	}
	return m, nil
}
