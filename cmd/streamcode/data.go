package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"streamcode/internal/quote"
	"streamcode/models"
	"streamcode/pipeline/media"
	"streamcode/points"
	"streamcode/train"
	"streamcode/train/folder"
)

var errPointModel = usagef("the model was trained on a .npy array, so it takes only such arrays, in label, eval, encode and train --from")

// pointFlags are the flags of the commands that take a labelled .npy array in place of a folder.
type pointFlags struct{ labels, kind string }

func (f *pointFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.labels, "labels", "", "the classes of a .npy array's items: a .npy `FILE`, or text with a label a line")
	flags.StringVar(&f.kind, "kind", "", "what a .npy array holds: spd, histograms, vectors or fields (default: told from the array)")
}

// check refuses the flags that do not suit the command's argument.
func (f *pointFlags) check(cmd *cobra.Command, path string) error {
	unfit, what := []string{"labels", "kind"}, "a .npy array"
	if points.IsArray(path) {
		unfit, what = []string{"split", "extractor", "network", "plugin", "augment", "coder", "whiten", "max-side", "reduce-video", "bits",
			"crop", "scale", "false-rejects", "pixel-size", "min-area", "defects"}, "pictures"
	}
	if i := slices.IndexFunc(unfit, cmd.Flags().Changed); i >= 0 {
		return usagef("--%s is for %s", unfit[i], what)
	}
	switch {
	case points.IsArray(path) && f.labels == "":
		return usagef("a .npy array needs --labels")
	case f.kind != "" && !slices.Contains(points.Kinds, points.Kind(f.kind)):
		return usagef("--kind is one of %v, not %q", points.Kinds, f.kind)
	}
	return nil
}

// read reads a labelled array, as for the model m unless that is nil.
func (f *pointFlags) read(a *app, path string, m *models.Model) (set *points.Set, err error) {
	if m != nil {
		set, err = points.ReadFor(path, m)
	} else {
		set, err = points.Read(path, points.Kind(f.kind))
	}
	if err != nil {
		return nil, err
	}
	a.log.Info().Msgf("read %d items as %s, on the manifold %s(%d)", set.Len(), set.Kind(), set.Spec.Manifold, set.Spec.Size)
	return set, set.ReadLabels(f.labels)
}

// readFolder lists labelled pictures, and warns of classes that have none.
func (a *app) readFolder(root string, reading media.Options) (train.Dataset, error) {
	data, err := folder.Read(a.ctx, root, reading, a.fail)
	for _, note := range data.Notes {
		a.log.Warn().Msg(quote.Printable(note))
	}
	if len(data.Absent) > 0 {
		a.log.Warn().Msgf("left out the classes %q: %s has no picture of them, or no mask with their number", data.Absent, root)
	}
	return data, err
}

// readTraining is readFolder for data to learn from.
func (a *app) readTraining(root string, reading media.Options) (train.Dataset, error) {
	data, err := a.readFolder(root, reading)
	if err != nil {
		return data, err
	}
	if err := folder.CheckWrapper(root, data); err != nil {
		return data, err
	}
	distinct := folder.WithoutCopies(data)
	if copies := len(data.Items) - len(distinct.Items); copies > 0 {
		a.log.Info().Msgf("left out the exact copies of other files in their class: %d", copies)
	}
	return distinct, nil
}

// counted shows the progress of a stage that loads each scene once, or else each item.
func (a *app) counted(stage string, data train.Dataset) train.Dataset {
	step := a.console.Start(stage, cmp.Or(len(data.Scenes), len(data.Items)))
	data.Items, data.Scenes = slices.Clone(data.Items), slices.Clone(data.Scenes)
	for i, item := range data.Items {
		data.Items[i].Load = thenStep(item.Load, step)
	}
	for i, scene := range data.Scenes {
		data.Scenes[i].Load = thenStep(scene.Load, step)
	}
	return data
}

func thenStep[T any](load func() (T, error), step func()) func() (T, error) {
	return func() (T, error) {
		defer step()
		return load()
	}
}

// failItem reports an item once, however many trainings meet it.
func (a *app) failItem(item train.Item, err error) {
	if _, known := a.failedItems.LoadOrStore(item.Name, true); !known {
		a.fail(item.Name, err)
	}
}
