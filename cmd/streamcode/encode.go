package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/export"
	"streamcode/pipeline/live"
	"streamcode/pipeline/media/scan"
	"streamcode/points"
)

type encodeFlags struct {
	modelFlags
	sources                  sourceFlags
	out, descriptors, errors string
	pool                     bool
}

func (a *app) encodeCommand() *cobra.Command {
	var f encodeFlags
	cmd := &cobra.Command{
		Use:   "encode SOURCE... --out FILE",
		Short: "Export the sparse code of every block",
		Long: `Encode writes a row for each block of each SOURCE: its weights over the model's atoms, with its
frame and position. scipy.sparse.load_npz opens a .npz file, and numpy.load a .npy file.
With a model that was trained on a .npy array, the sources are such arrays, and each item gets a row.`,
		Example: `  streamcode encode yard.mp4 --out codes.npz --descriptors points.npy
  streamcode encode photos/ --pool --out codes.jsonl`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, sources []string) error { return a.encode(cmd.Context(), sources, &f) },
	}
	f.register(cmd)
	f.sources.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "the `FILE` of codes: .npz, .jsonl, or - for JSON lines on standard output")
	flags.BoolVar(&f.pool, "pool", false, "write one row a frame: the mean of its blocks' codes")
	flags.StringVar(&f.descriptors, "descriptors", "", "write each block's raw descriptor to `FILE.npy`")
	flags.StringVar(&f.errors, "errors", "", "decode each code, and write its tangent and its geodesic error to `FILE.npy`")
	cmd.MarkFlagsOneRequired("out", "descriptors", "errors")
	cmd.MarkFlagsMutuallyExclusive("pool", "errors")
	cmd.MarkFlagsMutuallyExclusive("pool", "descriptors")
	for _, name := range []string{"threshold", "no-unknown"} { // codes do not depend on them
		cobra.CheckErr(flags.MarkHidden(name))
	}
	return cmd
}

func (f *encodeFlags) check(sources []string) error {
	switch ext := extension(f.out); {
	case f.descriptors != "" && extension(f.descriptors) != ".npy":
		return usagef("--descriptors ends in .npy, and %q does not", f.descriptors)
	case f.errors != "" && (extension(f.errors) != ".npy" || filepath.Clean(f.errors) == filepath.Clean(f.descriptors)):
		return usagef("--errors names a .npy file of its own, and %q is none", f.errors)
	case slices.ContainsFunc(sources, func(s string) bool { return sameFile(s, f.descriptors) || sameFile(s, f.errors) }):
		return usagef("a source would be overwritten: choose another name for the output")
	case f.out == "-" && f.sources.events:
		return usagef("--events and --out - cannot share standard output")
	case f.out == "-", ext == ".npz", ext == ".jsonl", f.out == "" && f.descriptors+f.errors != "":
		return nil
	}
	return usagef("--out is - or ends in .npz or .jsonl, unlike %q; for a .npy file, use --descriptors", f.out)
}

func (a *app) encode(ctx context.Context, sources []string, f *encodeFlags) error {
	if err := f.check(sources); err != nil {
		return err
	}
	if slices.ContainsFunc(sources, points.IsArray) {
		model, run, err := f.arrays(ctx, sources)
		if err != nil {
			return err
		}
		return a.export(ctx, model, run, f)
	}
	labeller, release, err := f.labeller(ctx, a)
	if err != nil {
		return err
	}
	defer release()
	return a.export(ctx, labeller.Model(), func(sinks ...pipeline.Sink) error {
		return f.sources.run(ctx, a, sources, f.reading(labeller.Model()), labeller, sinks...)
	}, f)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// export writes the files that f asks for.
func (a *app) export(ctx context.Context, model *models.Model, run runner, f *encodeFlags) (err error) {
	options := export.Options{Layout: model.Layout(), Pool: f.pool}

	var files pendingFiles
	defer files.discard()
	out := live.Interruptible(ctx, a.stdout)
	if f.out != "" && f.out != "-" {
		if out, err = files.create(f.out); err != nil {
			return err
		}
	}
	frames := 0
	sinks := []pipeline.Sink{pipeline.SinkFunc(a.noteFailure), pipeline.SinkFunc(func(_ *pipeline.Frame, r *pipeline.Result) error {
		if r != nil {
			frames++
		}
		return nil
	})}
	var finishers []func() error
	if extension(f.out) == ".npz" {
		npz, err := export.NewNPZ(out, filepath.Dir(f.out), options)
		if err != nil {
			return err
		}
		defer npz.Close()
		sinks, finishers = append(sinks, npz), append(finishers, npz.Finish)
	} else if f.out != "" {
		sinks = append(sinks, export.NewJSONL(out, options))
	}
	if f.descriptors != "" {
		file, err := files.create(f.descriptors)
		if err != nil {
			return err
		}
		descriptors := export.NewDescriptors(file, model.Descriptor)
		sinks, finishers = append(sinks, descriptors), append(finishers, descriptors.Finish)
	}
	if f.errors != "" {
		file, err := files.create(f.errors)
		if err != nil {
			return err
		}
		residuals, err := export.NewErrors(file, model)
		if err != nil {
			return usagef("--errors: %w", err)
		}
		sinks, finishers = append(sinks, residuals), append(finishers, residuals.Finish)
	}

	if err := run(sinks...); err != nil {
		return err
	}
	if frames == 0 {
		return errors.New("there was no frame to encode, so nothing was written")
	}
	for _, finish := range finishers {
		if err := finish(); err != nil {
			return err
		}
	}
	return files.commit()
}

// pendingFiles appear only once all of them are complete.
type pendingFiles []*renameio.PendingFile

func (p *pendingFiles) create(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, scan.Cause(err))
	}
	*p = append(*p, file)
	return file.File, nil
}

func (p *pendingFiles) commit() error {
	for _, file := range *p {
		if err := file.CloseAtomicallyReplace(); err != nil {
			return err
		}
	}
	return nil
}

func (p *pendingFiles) discard() {
	for _, file := range *p {
		_ = file.Cleanup()
	}
}
