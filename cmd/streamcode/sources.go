package main

import (
	"context"

	"github.com/spf13/cobra"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// sourceFlags are the flags of every command that reads files and live sources.
type sourceFlags struct {
	// What these hold before register is the default of --replay and --loop.
	replay, loop bool
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.replay, "replay", f.replay, "play video files at their own rate, as if they were cameras")
	flags.BoolVar(&f.loop, "loop", f.loop, "start a replayed video again when it ends")
}

// run processes the frames of sources, and writes them to the sinks one at a time.
func (f *sourceFlags) run(ctx context.Context, _ *app, sources []string, reading media.Options, p pipeline.Processor, sinks ...pipeline.Sink) error {
	files := media.Open(sources, reading)
	defer files.Close()
	return pipeline.Run(ctx, files, p, sinks...)
}
