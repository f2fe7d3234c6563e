package main

import (
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"streamcode/pipeline"
	"streamcode/pipeline/event"
	"streamcode/pipeline/event/mqtt"
	"streamcode/pipeline/live"
	"streamcode/pipeline/live/stream"
	"streamcode/pipeline/media"
	"streamcode/pipeline/record"
)

// maxScale bounds --scale.
const maxScale = 4

// sourceFlags are the flags of every command that reads files and live sources.
type sourceFlags struct {
	// What these hold before register is the default of --replay and --loop.
	replay, loop bool

	crop             []int
	scale            float64
	everyFrame       bool
	feed             live.Options
	device           media.CameraSettings
	deviceSize       string
	smooth, debounce time.Duration
	events           bool
	broker           string
	given            func(flag string) bool
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.given = flags.Changed
	flags.IntSliceVar(&f.crop, "crop", nil, "use only the part `X,Y,WIDTH,HEIGHT` of each frame")
	flags.Float64Var(&f.scale, "scale", 1, "resize each frame by this `FACTOR`, after any crop")
	flags.IntVar(&f.feed.Stride, "stride", 1, "use every `N`th frame")
	flags.BoolVar(&f.replay, "replay", f.replay, "play video files at their own rate, as if they were cameras")
	flags.BoolVar(&f.loop, "loop", f.loop, "start a replayed video again when it ends")
	flags.BoolVar(&f.everyFrame, "every-frame", false, "make a pipe on standard input wait, and never drop a frame of it")
	flags.DurationVar(&f.feed.Stall, "stall", live.DefaultStall, "the time without a frame that is an outage")
	flags.IntVar(&f.feed.Dark, "dark", live.DefaultDark, "the grey `LEVEL` below which a live frame is dark; 0 labels dark and blank frames too")
	flags.StringVar(&f.deviceSize, "camera-size", "", "ask local cameras for `WIDTHxHEIGHT` pixels")
	flags.Float64Var(&f.device.Rate, "camera-rate", 0, "ask local cameras for `N` frames a second")
	flags.BoolVar(&f.device.MJPG, "camera-mjpg", true, "ask local cameras for MJPG")
	flags.BoolVar(&f.device.LockExposure, "lock-exposure", false, "hold local cameras' exposure once it has settled")
	flags.BoolVar(&f.device.LockWhiteBalance, "lock-white-balance", false, "hold local cameras' white balance once it has settled")
	flags.DurationVar(&f.smooth, "smooth", 0, "steady the labels over about this long, such as 500ms")
	flags.DurationVar(&f.debounce, "debounce", 500*time.Millisecond, "how long a new label must last to be an event")
	flags.BoolVar(&f.events, "events", false, "print only a JSON line for each change of label, outage and darkness")
	flags.StringVar(&f.broker, "mqtt", "", "publish those events to `mqtt://HOST/TOPIC`")
}

func (f *sourceFlags) check() error {
	size := &f.device.Size
	if f.deviceSize != "" {
		if _, err := fmt.Sscanf(f.deviceSize+"\n", "%dx%d\n", &size.X, &size.Y); err != nil || min(size.X, size.Y) < 1 {
			return usagef("--camera-size is WIDTHxHEIGHT, such as 1280x720")
		}
	}
	switch {
	case f.crop != nil && (len(f.crop) != 4 || slices.Min(f.crop) < 0 || slices.Min(f.crop[2:]) < 1 || slices.Max(f.crop) > media.MaxPixels):
		return usagef("--crop is X,Y,WIDTH,HEIGHT in pixels, such as 0,100,640,320")
	case !(f.scale > 0 && f.scale <= maxScale):
		return usagef("--scale is above 0 and at most %d", maxScale)
	case f.feed.Stride < 1 || f.feed.Stall <= 0:
		return usagef("--stride and --stall must be positive")
	case f.smooth < 0 || f.debounce < 0 || !(f.device.Rate >= 0):
		return usagef("--smooth, --debounce and --camera-rate cannot be negative")
	case f.loop && !f.replay && f.given("loop"):
		return usagef("--loop needs --replay")
	case f.feed.Dark < 0 || f.feed.Dark > 255:
		return usagef("--dark is 0 to 255")
	}
	return nil
}

// inputs are a command's sources, by how they are read.
type inputs struct {
	reading   media.Options
	files     []string
	cameras   []live.Camera
	recording bool // standard input is read like a file
}

// streams returns the names of the sources that are not among the files.
func (in inputs) streams() (names []string) {
	for _, c := range in.cameras {
		names = append(names, c.Name)
	}
	if in.recording {
		names = append(names, stream.Stdin)
	}
	return names
}

// find checks the flags and sorts the sources, but opens none.
func (f *sourceFlags) find(a *app, sources []string, reading media.Options) (in inputs, err error) {
	if err := f.check(); err != nil {
		return in, err
	}
	in.reading = reading
	options := stream.Options{Reading: reading, Device: f.device, Replay: f.replay, Loop: f.loop, Warn: a.warn}
	uses := map[string]int{}
	for _, source := range sources {
		camera, err := stream.Find(source, options)
		switch {
		case err != nil:
			return in, usageError{err}
		case source == stream.Stdin && slices.Contains(in.streams(), source):
			return in, usagef("standard input can be read only once")
		case source == stream.Stdin && (f.everyFrame || isRegular(os.Stdin)):
			in.recording = true
		case source == stream.Stdin:
			in.cameras = append(in.cameras, *stream.Pipe(os.Stdin, reading))
		case camera == nil:
			in.files = append(in.files, source)
		default:
			if uses[camera.Name]++; uses[camera.Name] > 1 {
				camera.Name += fmt.Sprint("#", uses[camera.Name])
			}
			in.cameras = append(in.cameras, *camera)
		}
	}
	return in, nil
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// run processes the frames of sources, and writes them to the sinks one at a
// time. Live sources run beside the files, and to stop them is no error.
func (f *sourceFlags) run(ctx context.Context, a *app, sources []string, reading media.Options, p pipeline.Processor, sinks ...pipeline.Sink) error {
	in, err := f.find(a, sources, reading)
	if err != nil {
		return err
	}
	return f.process(ctx, a, in, p, sinks)
}

func (f *sourceFlags) process(ctx context.Context, a *app, in inputs, p pipeline.Processor, sinks []pipeline.Sink) error {
	report, flush, err := f.reporter(ctx, a)
	if err != nil {
		return err
	}
	defer flush()
	group, running := errgroup.WithContext(ctx)
	shared := pipeline.Serial(sinks...)
	start := func(run func(context.Context, pipeline.Source, pipeline.Processor, ...pipeline.Sink) error, src pipeline.Source, more ...pipeline.Sink) {
		own := []pipeline.Sink{shared, event.NewDetector(f.debounce, report)}
		if f.smooth > 0 {
			own = slices.Insert(own, 0, pipeline.Sink(pipeline.NewSmoother(f.smooth)))
		}
		group.Go(func() error { return run(running, f.reframe(src), p, append(own, more...)...) })
	}
	if len(in.files) > 0 {
		files := media.Open(in.files, in.reading)
		defer files.Close()
		start(pipeline.Run, pipeline.Stride(files, f.feed.Stride))
	}
	if in.recording {
		start(pipeline.Run, pipeline.Stride(stream.Recording(running, os.Stdin, in.reading), f.feed.Stride))
	}
	if len(in.cameras) > 0 {
		feed := live.Open(in.cameras, f.feed)
		defer feed.Close()
		start(pipeline.RunLive, feed, live.NewLogger(a.warn))
	}
	if err := group.Wait(); ctx.Err() == nil || len(in.cameras) == 0 {
		return err
	}
	return nil
}

// reframe applies --crop and --scale.
func (f *sourceFlags) reframe(src pipeline.Source) pipeline.Source {
	var crop image.Rectangle
	if f.crop != nil {
		crop = image.Rect(0, 0, f.crop[2], f.crop[3]).Add(image.Pt(f.crop[0], f.crop[1]))
	} else if f.scale == 1 {
		return src
	}
	return pipeline.SourceFunc(func(ctx context.Context, frame *pipeline.Frame) error {
		err := src.Read(ctx, frame)
		frame.Then(func(frame *pipeline.Frame) error { return media.Reframe(frame, crop, f.scale) })
		return err
	})
}

// reporter returns where events go, and what to call after the last.
func (f *sourceFlags) reporter(ctx context.Context, a *app) (report func(event.Event) error, flush func(), err error) {
	var outputs []io.Writer
	flush = func() {}
	if f.broker != "" {
		publisher, err := mqtt.Open(f.broker, a.log)
		if err != nil {
			return nil, nil, usageError{err}
		}
		outputs, flush = append(outputs, publisher), func() {
			patience := 5 * time.Second
			if ctx.Err() != nil {
				patience = 500 * time.Millisecond
			}
			publisher.Close(patience)
		}
	}
	if f.events {
		outputs = append(outputs, live.Interruptible(ctx, a.stdout))
	}
	return event.Printer(io.MultiWriter(outputs...)), flush, nil
}

func (a *app) warn(source, about string) {
	a.log.Warn().Msgf("%s: %s", record.Printable(source), about)
}
