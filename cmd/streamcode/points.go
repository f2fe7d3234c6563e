package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"streamcode/evaluate"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/live"
	"streamcode/pipeline/record"
	"streamcode/points"
	"streamcode/train"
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
		unfit, what = []string{"split", "extractor", "plugin", "augment", "coder", "whiten", "max-side", "bits"}, "pictures"
	}
	switch i := slices.IndexFunc(unfit, cmd.Flags().Changed); {
	case i >= 0:
		return usagef("--%s is for %s", unfit[i], what)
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

func (a *app) trainPoints(ctx context.Context, path string, f *trainFlags, o train.Options) (*models.Model, error) {
	set, err := f.points.read(a, path, o.From)
	if err != nil {
		return nil, err
	}
	return train.Points(ctx, set, o)
}

func (a *app) evalPointModel(ctx context.Context, path string, f *evalFlags) ([]*evaluate.Report, error) {
	m, threshold, err := f.load()
	if err != nil {
		return nil, err
	}
	set, err := f.points.read(a, path, m)
	if err != nil {
		return nil, err
	}
	return timedReport(m, func() (*evaluate.Score, error) { return evaluate.MeasurePoints(ctx, m, threshold, set) })
}

func (a *app) evalPointMethods(ctx context.Context, path string, f *evalFlags) ([]*evaluate.Report, error) {
	all := evaluate.BaselinePointMethods()
	for _, preset := range slices.Backward(train.Presets) {
		options, err := f.recipe.options(preset)
		if err != nil {
			return nil, err
		}
		all = append(all, evaluate.PresetPointMethod(options))
	}
	methods, err := chooseMethods(f.method, all, func(m evaluate.PointMethod) string { return m.Name })
	if err != nil {
		return nil, err
	}
	set, err := f.points.read(a, path, nil)
	if err != nil {
		return nil, err
	}
	divisions, err := evaluate.Divide(set.Classes, set.Labels, f.repeats, f.folds, f.recipe.seed)
	if err != nil {
		return nil, err
	}
	bar := a.progress("evaluating", len(methods)*len(divisions))
	reports := make([]*evaluate.Report, len(methods))
	for i, method := range methods {
		if reports[i], err = method.Run(ctx, set, divisions, f.recipe.seed, func() { _ = bar.Add(1) }); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

func (a *app) labelPoints(ctx context.Context, paths []string, f *labelFlags) error {
	if f.overlay != "" || f.sources.events {
		return usagef("--overlay and --events are for pictures")
	}
	m, run, err := f.arrays(ctx, paths)
	if err != nil {
		return err
	}
	encoder, err := record.NewEncoder(f.format, m.Classes, f.blocks)
	if err != nil {
		return usageError{err}
	}
	return run(record.NewWriter(live.Interruptible(ctx, a.stdout), encoder), pipeline.SinkFunc(a.noteFailure))
}

// A runner sends the frames of a command's sources to sinks.
type runner func(sinks ...pipeline.Sink) error

// arrays loads the model, and returns the runner for sources that are .npy
// arrays. One that cannot be read fails alone.
func (f *modelFlags) arrays(ctx context.Context, paths []string) (*models.Model, runner, error) {
	m, threshold, err := f.load()
	if err != nil {
		return nil, nil, err
	}
	if !points.IsModel(m) {
		return nil, nil, usagef("a .npy array needs a --model that was trained on one")
	}
	labeller, err := points.NewLabeller(m, threshold)
	return m, func(sinks ...pipeline.Sink) error {
		for _, path := range paths {
			set, err := points.ReadFor(path, m)
			if err == nil {
				err = labeller.Run(ctx, path, set.Values, sinks...)
			} else {
				failed := &pipeline.Frame{Source: path, Err: cmp.Or(errors.Unwrap(err), err)}
				err = nil
				for _, sink := range sinks {
					err = errors.Join(err, sink.Write(failed, nil))
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, err
}
