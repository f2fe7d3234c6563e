package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/pipeline/overlay"
	"streamcode/pipeline/record"
)

type labelFlags struct {
	modelFlags
	format, overlay string
	blocks, heatMap bool
}

func (a *app) labelCommand() *cobra.Command {
	var f labelFlags
	cmd := &cobra.Command{
		Use:   "label SOURCE...",
		Short: "Label videos, pictures and folders",
		Long:  "Label prints a record for each frame of each SOURCE: a video, a picture or a folder of them.",
		Example: `  streamcode label photo.jpg --overlay seen.png
  streamcode label yard.mp4 --model yard.model --format jsonl --blocks`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, sources []string) error { return a.label(cmd.Context(), sources, &f) },
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.format, "format", "f", "table", "table, jsonl or csv")
	flags.BoolVar(&f.blocks, "blocks", false, "also print the label of every block")
	flags.StringVar(&f.overlay, "overlay", "", "draw the labels to `OUT`: a picture, a video or a folder")
	flags.BoolVar(&f.heatMap, "heat-map", false, "draw novelty in the overlay, as for a model of one class")
	return cmd
}

func (a *app) label(ctx context.Context, sources []string, f *labelFlags) (err error) {
	labeller, release, err := f.labeller(ctx, a)
	if err != nil {
		return err
	}
	defer release()
	encoder, err := record.NewEncoder(f.format, labeller.Model().Classes, f.blocks)
	if err != nil {
		return usageError{err}
	}
	sinks := []pipeline.Sink{record.NewWriter(a.stdout, encoder), pipeline.SinkFunc(a.noteFailure)}
	reading := f.reading(labeller.Model())

	if f.overlay != "" {
		drawer, refusal := overlay.NewSink(f.overlay, sources, overlay.Media{WritePicture: media.WritePicture, CreateVideo: createVideo})
		if refusal != nil {
			return usageError{refusal}
		}
		defer func() { err = errors.Join(err, drawer.Close()) }()
		if f.heatMap {
			drawer.Style = overlay.Novelty
		}
		sinks, reading.Colour = append(sinks, drawer), true
	}
	files := media.Open(sources, reading)
	defer files.Close()
	frames := 0
	sinks = append(sinks, pipeline.SinkFunc(func(*pipeline.Frame, *pipeline.Result) error { frames++; return nil }))
	if err := pipeline.Run(ctx, files, labeller, sinks...); err != nil || frames > 0 {
		return err
	}
	return errors.New("found no pictures or videos")
}

func (a *app) noteFailure(f *pipeline.Frame, _ *pipeline.Result) error {
	if f.Err != nil {
		a.fail(f.Source, f.Err)
	}
	return nil
}

// createVideo starts an overlay video at the rate of its source, or as a slide show.
func createVideo(path string, first *pipeline.Frame) (overlay.Video, error) {
	rate := 1.0
	if !first.Still {
		source, err := media.OpenVideo(first.Source, media.Options{})
		if err != nil {
			return nil, err
		}
		defer source.Close()
		rate = source.Rate()
	}
	return media.CreateVideo(path, rate)
}
