package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"streamcode/internal/address"
	"streamcode/pipeline"
	"streamcode/pipeline/live"
	"streamcode/pipeline/media"
	"streamcode/pipeline/overlay"
	"streamcode/pipeline/record"
	"streamcode/points"
)

type labelFlags struct {
	modelFlags
	sources         sourceFlags
	format, overlay string
	blocks, heatMap bool
}

func (a *app) labelCommand() *cobra.Command {
	var f labelFlags
	cmd := &cobra.Command{
		Use:   "label SOURCE...",
		Short: "Label cameras, videos, pictures and folders",
		Long: `Label prints a record for each frame of each SOURCE: a video, a picture, a folder of them,
a camera (0, /dev/video0), an RTSP or MJPEG URL, or - for Y4M or MJPEG on standard input.
With a model that was trained on a .npy array, it labels each item of such arrays.`,
		Example: `  streamcode label photo.jpg --overlay seen.png
  streamcode label yard.mp4 --model yard.model --format jsonl --blocks
  streamcode label rtsp://belt/1 --smooth 500ms --events`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, sources []string) error { return a.label(cmd.Context(), sources, &f) },
	}
	f.register(cmd)
	f.sources.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.format, "format", "f", "table", "table, jsonl or csv")
	flags.BoolVar(&f.blocks, "blocks", false, "also print the label of every block")
	flags.StringVar(&f.overlay, "overlay", "", "draw the labels to `OUT`: a picture, a video or a folder")
	flags.BoolVar(&f.heatMap, "heat-map", false, "draw novelty in the overlay, as for a model of one class")
	cmd.MarkFlagsMutuallyExclusive("events", "format")
	cmd.MarkFlagsMutuallyExclusive("events", "blocks")
	return cmd
}

func (a *app) label(ctx context.Context, sources []string, f *labelFlags) (err error) {
	if slices.ContainsFunc(sources, points.IsArray) {
		return a.labelPoints(ctx, sources, f)
	}
	labeller, release, err := f.labeller(ctx, a)
	if err != nil {
		return err
	}
	defer release()
	reading := f.reading(labeller.Model())
	reading.Colour = reading.Colour || f.overlay != ""
	in, err := f.sources.find(a, sources, reading)
	if err != nil {
		return err
	}
	classes := labeller.Model().Classes
	encoder, err := record.NewEncoder(f.format, classes, f.blocks)
	if err != nil {
		return usageError{err}
	}
	if f.format == "csv" && len(in.cameras) > 0 {
		encoder = record.NewLiveCSV(classes, f.blocks)
	}
	frames := 0
	sinks := []pipeline.Sink{
		pipeline.SinkFunc(a.noteFailure),
		pipeline.SinkFunc(func(*pipeline.Frame, *pipeline.Result) error { frames++; return nil }),
	}
	if !f.sources.events {
		sinks = slices.Insert(sinks, 0, pipeline.Sink(record.NewWriter(live.Interruptible(ctx, a.stdout), encoder)))
	}
	if f.overlay != "" {
		drawers, refusal := f.drawers(in, sources)
		if refusal != nil {
			return usageError{refusal}
		}
		defer func() { err = errors.Join(err, drawers.Close()) }()
		sinks = append(sinks, drawers)
	}
	if err := f.sources.process(ctx, a, in, labeller, sinks); err != nil || frames > 0 || len(in.cameras) > 0 {
		return err
	}
	return errors.New("found no pictures or videos")
}

func (a *app) noteFailure(f *pipeline.Frame, _ *pipeline.Result) error {
	if f.Err == nil || f.Event != "" {
		return nil
	}
	// A camera may fail on every frame for weeks. Each has its record; the log says it once.
	if last, _ := a.lastFailure.Swap(f.Source + f.Err.Error()).(string); !f.Live() || last != f.Source+f.Err.Error() {
		a.fail(f.Source, f.Err)
	}
	return nil
}

// drawers holds an overlay for each source that runs beside the files, by
// name, and under "" the one for the files.
type drawers map[string]*overlay.Sink

// drawers numbers the overlays of sources that run at once: out-1.mp4, out-2.mp4.
func (f *labelFlags) drawers(in inputs, sources []string) (drawers, error) {
	sources = slices.DeleteFunc(slices.Clone(sources), address.IsURL)
	names, d := in.streams(), drawers{}
	if len(in.files) > 0 {
		names = append(names, "")
	}
	for i, name := range names {
		out := filepath.Clean(f.overlay)
		if ext := filepath.Ext(out); name != "" && len(names) > 1 {
			if _, err := media.OutputKind(out); err == nil {
				out = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(out, ext), i+1, ext)
			} else {
				out = filepath.Join(out, fmt.Sprint("source-", i+1))
			}
		}
		sink, err := overlay.NewSink(out, sources, overlay.Media{WritePicture: media.WritePicture, CreateVideo: f.createVideo})
		if err != nil {
			return nil, err
		}
		if d[name] = sink; f.heatMap {
			sink.Style = overlay.Novelty
		}
	}
	return d, nil
}

func (d drawers) Write(f *pipeline.Frame, r *pipeline.Result) error {
	return cmp.Or(d[f.Source], d[""]).Write(f, r)
}

func (d drawers) Close() (err error) {
	for _, sink := range d {
		err = errors.Join(err, sink.Close())
	}
	return err
}

// createVideo starts an overlay video at the rate of its source, or as a slide show.
func (f *labelFlags) createVideo(path string, first *pipeline.Frame) (overlay.Video, error) {
	if first.Still {
		return media.CreateVideo(path, 1)
	}
	rate := cmp.Or(f.sources.device.Rate, 30) // of a stream
	if source, err := media.OpenVideo(first.Source, media.Options{}); err == nil {
		defer source.Close()
		rate = source.Rate()
	}
	return media.CreateVideo(path, rate/float64(f.sources.feed.Stride))
}
