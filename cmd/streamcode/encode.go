package main

import (
	"errors"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/encode"
	"streamcode/cmd/streamcode/internal/export"
	"streamcode/cmd/streamcode/internal/live"
	"streamcode/internal/output"
	"streamcode/models"
	"streamcode/pipeline"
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
		RunE: func(_ *cobra.Command, sources []string) error { return a.encode(sources, &f) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "the `FILE` of codes: .npz, .jsonl, or - for JSON lines on standard output")
	flags.BoolVar(&f.pool, "pool", false, "write one row a frame: the mean of its blocks' codes")
	flags.StringVar(&f.descriptors, "descriptors", "", "write each block's raw descriptor to `FILE.npy`")
	flags.StringVar(&f.errors, "errors", "", "decode each code, and write its tangent and its geodesic error to `FILE.npy`")
	f.register(cmd)
	f.sources.register(cmd)
	cmd.MarkFlagsOneRequired("out", "descriptors", "errors")
	cmd.MarkFlagsMutuallyExclusive("pool", "errors")
	cmd.MarkFlagsMutuallyExclusive("pool", "descriptors")
	for _, name := range []string{"threshold", "no-unknown"} { // codes do not depend on them
		cobra.CheckErr(flags.MarkHidden(name))
	}
	return cmd
}

func (f *encodeFlags) check() error {
	switch ext := extension(f.out); {
	case f.descriptors != "" && extension(f.descriptors) != ".npy":
		return usagef("--descriptors ends in .npy, and %q does not", f.descriptors)
	case f.errors != "" && (extension(f.errors) != ".npy" || output.Resolve(f.errors) == output.Resolve(f.descriptors)):
		return usagef("--errors names a .npy file of its own, and %q is none", f.errors)
	case f.out == "-" && f.sources.events:
		return usagef("--events and --out - cannot share standard output")
	case f.out == "-", ext == ".npz", ext == ".jsonl":
		return nil
	case f.out == "" && (f.descriptors != "" || f.errors != ""):
		return nil
	}
	return usagef("--out is - or ends in .npz or .jsonl, unlike %q; for a .npy file, use --descriptors", f.out)
}

// open returns the model, and the runner for the sources.
func (f *encodeFlags) open(a *app, sources []string) (*models.Model, runner, error) {
	if err := f.check(); err != nil {
		return nil, nil, err
	}
	if slices.ContainsFunc(sources, points.IsArray) {
		return f.arrays(a, sources)
	}
	f.codesOnly = !f.sources.needsLabels()
	labeller, err := f.labeller(a, f.sources.framing)
	if err != nil {
		return nil, nil, err
	}
	set, err := f.sources.find(a, sources, f.reading(labeller))
	if err != nil {
		return nil, nil, err
	}
	line, err := f.sources.station(a, sources)
	if err != nil {
		return nil, nil, err
	}
	run := func(sinks ...pipeline.Sink) error { return a.runSources(a.ctx, set, line, labeller, sinks...) }
	return labeller.Model(), run, nil
}

func (a *app) encode(sources []string, f *encodeFlags) error {
	m, run, err := f.open(a, sources)
	if err != nil {
		return err
	}
	var count tally
	sinks := []pipeline.Sink{&count}
	paths := encode.Paths{Codes: f.out, Descriptors: f.descriptors, Errors: f.errors}
	options := export.Options{Atoms: m.Dictionary().Len(), Pool: f.pool}
	if f.out == "-" {
		paths.Codes = ""
		sinks = append(sinks, export.NewJSONL(live.Interruptible(a.ctx, a.stdout), options))
	} else if !f.sources.events {
		step := a.console.Start("encoding", -1)
		sinks = append(sinks, pipeline.SinkFunc(func(*pipeline.Frame, *pipeline.Result) error {
			step()
			return nil
		}))
	}
	files, err := encode.Create(a.guard(append(sources, f.path)...), paths, m, options)
	if errors.As(err, new(syscall.Errno)) {
		return err
	} else if err != nil {
		return usageError{err}
	}
	defer files.Close()
	if err := run(append(sinks, files)...); err != nil {
		return err
	}
	if count.labelled == 0 {
		return errors.New("there was no frame to encode, so nothing was written")
	}
	if err := files.Commit(); err != nil {
		return err
	}
	a.log.Info().Msgf("encoded %d frames", count.labelled)
	return nil
}
