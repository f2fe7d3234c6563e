package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/address"
	"streamcode/cmd/streamcode/internal/maskfile"
	"streamcode/cmd/streamcode/internal/tag"
	"streamcode/internal/output"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

type tagFlags struct {
	modelFlags
	out, report string
	masks       string
	shard       tag.Shard
	xmp         bool
	xmpShare    float64
	reportLimit int
}

func (a *app) tagCommand() *cobra.Command {
	var f tagFlags
	cmd := &cobra.Command{
		Use:   "tag FOLDER --out FILE",
		Short: "Label every picture in a folder tree, and resume where a run left off",
		Long: `Tag writes one row for each picture under FOLDER. Run again, it labels only what is new or
changed, and drops the rows of what has gone. It keeps its state in FILE.state.`,
		Example: `  streamcode tag photos --out tags.csv --xmp --report tags.html
  streamcode tag photos --out tags-3.jsonl --shard 3/8`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.tag(args[0], &f) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "the `FILE` of rows: .csv or .jsonl")
	flags.Var(&f.shard, "shard", "do only part I of N, counted from 0")
	flags.BoolVar(&f.xmp, "xmp", false, "add keywords to sidecars, such as photo.jpg.xmp")
	flags.Float64Var(&f.xmpShare, "xmp-share", 0.2, "the least `SHARE` of a picture for which a class becomes a keyword")
	flags.StringVar(&f.masks, "masks", "", masksUsage)
	flags.StringVar(&f.report, "report", "", "write a contact sheet to `FILE.html`")
	flags.IntVar(&f.reportLimit, "report-limit", 200, "the most pictures of one label in the contact sheet")
	f.register(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (f *tagFlags) check(guard *output.Guard) error {
	switch {
	case tag.Formats[extension(f.out)] == "":
		return usagef("--out ends in .csv or .jsonl, and %q does not", f.out)
	case !(f.xmpShare >= 0 && f.xmpShare <= 1):
		return usagef("--xmp-share is from 0 to 1, not %v", f.xmpShare)
	case f.reportLimit < 1:
		return usagef("--report-limit must be positive")
	case f.report == "":
		return nil
	}
	return cmp.Or(checkReportName(f.report), guard.Check(output.TagReport, f.report))
}

// settings returns the flags that change a result.
func (f *tagFlags) settings(reading media.Options) string {
	threshold := fmt.Sprint("--threshold ", f.threshold)
	if f.noUnknown {
		threshold = "--no-unknown"
	}
	return fmt.Sprintf("%s --max-side %d --bits %d", threshold, reading.Preprocessing.MaxSide, reading.Bits)
}

func (a *app) tag(folder string, f *tagFlags) (err error) {
	if address.IsURL(folder) {
		return usagef("tag reads a folder: for a camera, use label")
	}
	guard := a.guard(folder, f.path)
	if err := f.check(guard); err != nil {
		return err
	}
	f.needsMasks = f.masks != ""
	labeller, err := f.labeller(a, framingFlags{})
	if err != nil {
		return err
	}
	reading := f.reading(labeller)
	job, err := tag.Open(tag.Options{
		Folder: folder, Out: f.out, Shard: f.shard, Guard: guard,
		Model: labeller.Model(), Embedded: f.path == "", Settings: f.settings(reading),
		Progress: a.console.Start, Fail: a.fail,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, job.Close()) }()
	if job.Outdated() {
		a.log.Info().Msgf("%s was begun before an upgrade that changes its rows, so every picture is labelled again", f.out)
	}
	if f.masks != "" {
		job.Masks, err = maskfile.Open(guard, f.masks, []string{folder}, labeller.Model().Classes, a.fail)
		if err != nil {
			return usageError{err}
		}
	}

	read := func(path string, frame *pipeline.Frame) error { return media.ReadPicture(path, reading, frame) }
	s, err := job.Run(a.ctx, labeller, read)
	if err != nil {
		return err
	}
	return a.finishTagging(job, s, f)
}

// finishTagging writes the sidecars and the report that the flags ask for, and sums up.
func (a *app) finishTagging(job *tag.Job, s tag.Summary, f *tagFlags) error {
	summary := fmt.Sprintf("%s has %d rows: %d tagged, %d unchanged, %d failed; %d removed, %d other files skipped",
		f.out, s.Tagged+s.Unchanged+s.Failed, s.Tagged, s.Unchanged, s.Failed, s.Removed, s.Skipped)
	if f.xmp {
		written, err := job.WriteSidecars(a.ctx, f.xmpShare, media.ReadMetadata)
		if err != nil {
			return err
		}
		summary += fmt.Sprintf("; %d sidecars written", written)
	}
	if f.report != "" {
		if err := job.WriteReport(a.ctx, f.report, f.reportLimit, thumbnailer(f.bits)); err != nil {
			return err
		}
	}
	a.log.Info().Msg(summary)
	if labels := job.Labels(); labels != "" {
		a.log.Info().Msgf("pictures by label: %s", labels)
	}
	return nil
}
