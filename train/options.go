package train

import (
	"cmp"
	"fmt"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// Options say how to train.
type Options struct {
	Preset
	Seed uint64

	// Network, if set, joins the preset's extractors. It needs a Find that runs plugins.
	Network *Network

	// Atoms, if positive, fixes the size of the dictionary, as far as the data allow.
	Atoms int

	// Preprocessing is applied to the pictures, and kept in the model, unless the
	// dataset has a Preprocessing of its own.
	Preprocessing models.Preprocessing

	// From is the model to continue from; see Resume. The data must have all its
	// classes, unless Forget lets those go that it lacks.
	From   *models.Model
	Forget bool

	// Tolerance says what a detector rejects, and Defects are marked pictures
	// that improve it. Both need a dataset of one class.
	Tolerance models.Tolerance
	Defects   []Defect
	// Weights makes some classes of marked scenes count more, or less, than their area says.
	Weights map[string]float32
	// Precisions holds, for data with a class named unknown, the least share of a
	// class's held-out blocks that must be right. A class that is not listed needs 0.4.
	Precisions map[string]float32

	// Find makes the extractors. Nil means pipeline.FindBuiltin.
	Find plugins.Finder

	// Progress, if set, hears how many of a stage's steps are done. Skipped, if
	// set, hears of each item that cannot be used. They are called one at a time.
	Progress func(stage string, done, total int)
	Skipped  func(item Item, err error)
	// SetAside, if set, hears of each item, or part of a video, that would have
	// spoiled the model, and why it was left out.
	SetAside func(name, reason string)
}

// prepare checks the classes, and fills in the callbacks that are not set.
func (o *Options) prepare(classes []string) error {
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	if o.Skipped == nil {
		o.Skipped = func(Item, error) {}
	}
	if o.Find == nil {
		o.Find = pipeline.FindBuiltin
	}
	if o.SetAside == nil {
		o.SetAside = func(string, string) {}
	}
	if !models.IsDetector(classes) && (o.Tolerance != (models.Tolerance{}) || len(o.Defects) > 0) {
		return models.ErrNoDetector
	}
	if o.From != nil && models.IsDetector(classes) {
		o.Tolerance = cmp.Or(o.Tolerance, o.From.Tolerance)
	}
	if lost := o.Lost(classes); len(lost) > 0 && !o.Forget {
		return fmt.Errorf("%w %q", ErrLostClass, lost)
	}
	return cmp.Or(models.ValidateClasses(classes), o.Tolerance.Validate())
}
