package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/cmd/streamcode/internal/maskfile"
	"streamcode/cmd/streamcode/internal/record"
	"streamcode/cmd/streamcode/internal/scorefile"
	"streamcode/internal/output"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/points"
)

type labelFlags struct {
	modelFlags
	sources         sourceFlags
	format, overlay string
	masks, scores   string
	blocks, heatMap bool
}

const masksUsage = "write each pixel's class to a palette PNG a frame, in the folder `DIR`"

func (a *app) labelCommand() *cobra.Command {
	var f labelFlags
	cmd := &cobra.Command{
		Use:   "label SOURCE...",
		Short: "Label cameras, videos, pictures and folders",
		Long: `Label prints a record for each frame of each SOURCE: a video, a picture, a folder of them,
a camera (0, /dev/video0), an RTSP or MJPEG URL, or - for Y4M or MJPEG on standard input.
With a model that was trained on a .npy array, it labels each item of such arrays.`,
		Example: `  streamcode label photo.jpg --overlay seen.png
  streamcode label photos --model yard.model --masks masks
  streamcode label yard.mp4 --model yard.model --format jsonl --blocks
  streamcode label rtsp://belt/1 --smooth 500ms --events
  streamcode label incoming --watch --model belt.model --keep defects`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, sources []string) error { return a.label(sources, &f) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.format, "format", "f", "table", "table, jsonl or csv")
	flags.BoolVar(&f.blocks, "blocks", false, "also print the label of every block")
	flags.StringVar(&f.overlay, "overlay", "", "draw the labels to `OUT`: a picture, a video or a folder")
	flags.StringVar(&f.masks, "masks", "", masksUsage)
	flags.StringVar(&f.scores, "scores", "", "write a detector's score for each pixel to a float32 .npy a frame, in the folder `DIR`")
	flags.BoolVar(&f.heatMap, "heat-map", false, "draw novelty in the overlay, as for a model of one class")
	f.register(cmd)
	f.sources.register(cmd)
	f.sources.registerStation(cmd)
	cmd.MarkFlagsMutuallyExclusive("events", "format")
	cmd.MarkFlagsMutuallyExclusive("events", "blocks")
	return cmd
}

func (a *app) label(sources []string, f *labelFlags) (err error) {
	if f.heatMap && f.overlay == "" {
		return usagef("--heat-map needs --overlay")
	}
	if slices.ContainsFunc(sources, points.IsArray) {
		return a.labelPoints(sources, f)
	}
	f.needsMasks = f.masks != "" || f.overlay != ""
	labeller, err := f.labeller(a, f.sources.framing)
	if err != nil {
		return err
	}
	classes, reading := labeller.Model().Classes, f.reading(labeller)
	if (f.scores != "" || f.sources.keep.folder != "") && !models.IsDetector(classes) {
		return usagef("--scores and --keep need a detector: a --model of one class")
	}
	reading.Colour = reading.Colour || f.overlay != ""
	set, err := f.sources.find(a, sources, reading)
	if err != nil {
		return err
	}
	encoder, err := record.NewEncoder(f.format, classes, f.blocks)
	if err != nil {
		return usageError{err}
	}
	if f.format == "csv" && set.Live() {
		encoder = record.NewLiveCSV(classes, f.blocks)
	}
	var count tally
	sinks := []pipeline.Sink{&count}
	if !f.sources.events {
		sinks = append(sinks, record.NewWriter(live.Interruptible(a.ctx, a.stdout), encoder))
	}
	guard := a.guard(append(sources, f.path)...)
	if f.overlay != "" {
		overlays, refusal := set.Overlays(guard, f.overlay, f.heatMap, a.fail)
		if refusal != nil {
			return usageError{refusal}
		}
		defer func() { err = errors.Join(err, overlays.Close()) }()
		sinks = append(sinks, overlays)
	}
	folders, err := f.openFolders(a, guard, sources, set.Streams(), classes)
	if err != nil {
		return usageError{err}
	}
	line, err := f.sources.station(a, sources)
	if err != nil {
		return err
	}
	if err := a.runSources(a.ctx, set, line, labeller, append(sinks, folders...)...); err != nil {
		return err
	}
	if count.frames == 0 && !set.Endless() {
		return errors.New("found no pictures or videos")
	}
	return nil
}

// openFolders returns the sinks of --masks and --scores.
func (f *labelFlags) openFolders(a *app, guard *output.Guard, sources, streams, classes []string) (sinks []pipeline.Sink, _ error) {
	if f.masks != "" {
		masks, err := maskfile.Open(guard, f.masks, sources, classes, a.fail)
		if err != nil {
			return nil, err
		}
		masks.Reserve(streams)
		sinks = append(sinks, masks)
	}
	if f.scores != "" {
		scores, err := scorefile.Open(guard, f.scores, sources, a.fail)
		if err != nil {
			return nil, err
		}
		scores.Reserve(streams)
		sinks = append(sinks, scores)
	}
	return sinks, nil
}

func (a *app) labelPoints(paths []string, f *labelFlags) error {
	if cmp.Or(f.overlay, f.masks, f.scores, f.sources.keep.folder) != "" || f.sources.events || f.sources.Watch {
		return usagef("--overlay, --masks, --scores, --events, --keep and --watch are for pictures")
	}
	m, run, err := f.arrays(a, paths)
	if err != nil {
		return err
	}
	encoder, err := record.NewEncoder(f.format, m.Classes, f.blocks)
	if err != nil {
		return usageError{err}
	}
	return run(record.NewWriter(live.Interruptible(a.ctx, a.stdout), encoder))
}
