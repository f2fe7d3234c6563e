package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/cmd/streamcode/internal/sources"
	"streamcode/cmd/streamcode/internal/station"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// sourceFlags are the flags of every command that reads files and live sources.
type sourceFlags struct {
	sources.Options // what Replay and Loop hold before register is their default

	framing            framingFlags
	deviceSize, broker string
	events             bool
	debounce           time.Duration
	keep               keepFlags
	given              func(flag string) bool
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.given = flags.Changed
	f.framing.register(cmd)
	flags.IntVar(&f.Feed.Stride, "stride", 1, "use every `N`th frame")
	flags.BoolVar(&f.Stream.Replay, "replay", f.Stream.Replay, "play video files at their own rate, as if they were cameras")
	flags.BoolVar(&f.Stream.Loop, "loop", f.Stream.Loop, "start a replayed video again when it ends")
	flags.BoolVar(&f.EveryFrame, "every-frame", false, "make a pipe on standard input wait, and never drop a frame of it")
	flags.DurationVar(&f.Feed.Stall, "stall", live.DefaultStall, "the time without a frame that is an outage")
	flags.IntVar(&f.Feed.Dark, "dark", live.DefaultDark, "the grey `LEVEL` below which a live frame is dark; 0 labels dark and blank frames too")
	flags.StringVar(&f.deviceSize, "camera-size", "", "ask local cameras for `WIDTHxHEIGHT` pixels")
	flags.Float64Var(&f.Stream.Device.Rate, "camera-rate", 0, "ask local cameras for `N` frames a second")
	flags.BoolVar(&f.Stream.Device.MJPG, "camera-mjpg", true, "ask local cameras for MJPG")
	flags.BoolVar(&f.Stream.Device.LockExposure, "lock-exposure", false, "hold local cameras' exposure once it has settled")
	flags.BoolVar(&f.Stream.Device.LockWhiteBalance, "lock-white-balance", false, "hold local cameras' white balance once it has settled")
	flags.DurationVar(&f.Smooth, "smooth", 0, "steady the labels over about this long, such as 500ms")
	flags.DurationVar(&f.debounce, "debounce", 500*time.Millisecond, "how long a new label must last to be an event")
	flags.BoolVar(&f.events, "events", false, "print only a JSON line for each defect, change of label, outage and darkness")
	flags.StringVar(&f.broker, "mqtt", "", "publish those events to `mqtt://HOST/TOPIC`")
}

func (f *sourceFlags) check() error {
	size := &f.Stream.Device.Size
	if f.deviceSize != "" {
		if _, err := fmt.Sscanf(f.deviceSize+"\n", "%dx%d\n", &size.X, &size.Y); err != nil || min(size.X, size.Y) < 1 {
			return usagef("--camera-size is WIDTHxHEIGHT, such as 1280x720")
		}
	}
	switch {
	case f.Feed.Stride < 1 || f.Feed.Stall <= 0:
		return usagef("--stride and --stall must be positive")
	case f.Smooth < 0 || f.debounce < 0 || !(f.Stream.Device.Rate >= 0):
		return usagef("--smooth, --debounce and --camera-rate cannot be negative")
	case f.Stream.Loop && !f.Stream.Replay && f.given("loop"):
		return usagef("--loop needs --replay")
	case f.given("keep-limit") && !f.keep.wanted():
		return usagef("--keep-limit needs --keep")
	case f.Feed.Dark < 0 || f.Feed.Dark > 255:
		return usagef("--dark is 0 to 255")
	}
	return nil
}

// find checks the flags and sorts the sources, but opens none.
func (f *sourceFlags) find(a *app, names []string, reading media.Options) (*sources.Set, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	reading.Colour = reading.Colour || f.keep.folder != ""
	reading.KeepFile = f.keep.wanted()
	f.Stream.Reading, f.Stream.Warn = reading, a.warn
	set, err := sources.Find(names, f.Options)
	if err != nil {
		return nil, usageError{err}
	}
	return set, nil
}

// needsLabels reports whether any flag works on the frames' labels.
func (f *sourceFlags) needsLabels() bool { return f.events || f.broker != "" || f.Smooth > 0 }

// runSources runs the sources, logs their failures, and gives their frames to the station.
func (a *app) runSources(ctx context.Context, set *sources.Set, line *station.Station, p pipeline.Processor, sinks ...pipeline.Sink) error {
	return set.Run(ctx, p, line, append(sinks, pipeline.SinkFunc(a.noteFailure))...)
}

func (a *app) noteFailure(f *pipeline.Frame, _ *pipeline.Result) error {
	if f.Err == nil || f.Event != "" {
		return nil
	}
	// A camera may fail on every frame for weeks. Each has its record; the log says it once.
	failure := f.Source + f.Err.Error()
	repeated := a.lastFailure.Swap(failure) == failure
	if !repeated || !f.Live() {
		a.fail(f.Source, f.Err)
	}
	return nil
}

// A tally is a sink that counts frames.
type tally struct{ frames, labelled int }

func (t *tally) Write(_ *pipeline.Frame, r *pipeline.Result) error {
	t.frames++
	if r != nil {
		t.labelled++
	}
	return nil
}
