// Package sources runs files, cameras and standard input side by side, as one
// command line names them.
package sources

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/cmd/streamcode/internal/station"
	"streamcode/cmd/streamcode/internal/stream"
	"streamcode/pipeline"
)

// Options say how sources are read, and what is done to their frames.
type Options struct {
	Stream     stream.Options
	Feed       live.Options // its Stride is that of files too
	EveryFrame bool         // a pipe on standard input waits, and drops nothing
	Watch      bool         // folders are read as files arrive in them

	Smooth time.Duration // zero leaves the labels as they are
}

// A Set holds sources by how they are read.
type Set struct {
	options   Options
	names     []string // as they were given
	files     []string
	excluded  string // a folder among them whose pictures are left out
	cameras   []live.Camera
	recording bool // standard input is read like a file
}

// Find sorts the named sources, but opens none.
func Find(names []string, o Options) (*Set, error) {
	s, uses := &Set{options: o, names: names}, map[string]int{}
	for _, name := range names {
		camera, err := stream.Find(name, o.Stream)
		switch {
		case err != nil:
			return nil, err
		case name == stream.Stdin && slices.Contains(s.Streams(), name):
			return nil, errors.New("standard input can be read only once")
		case name == stream.Stdin && (o.EveryFrame || isRegular(os.Stdin)):
			s.recording = true
		case name == stream.Stdin:
			s.cameras = append(s.cameras, *stream.Pipe(os.Stdin, o.Stream.Reading))
		case camera == nil:
			s.files = append(s.files, name)
		default:
			uses[camera.Name]++
			if uses[camera.Name] > 1 {
				camera.Name += fmt.Sprint("#", uses[camera.Name])
			}
			s.cameras = append(s.cameras, *camera)
		}
	}
	return s, s.checkWatch()
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// OnEnd has ended called with the name of each camera or pipe that ends for good.
func (s *Set) OnEnd(ended func(name string)) { s.options.Feed.Ended = ended }

// stdin returns a source of every frame on standard input.
func (s *Set) stdin(ctx context.Context) pipeline.Source {
	recording, ended := stream.Recording(ctx, os.Stdin, s.options.Stream.Reading), s.options.Feed.Ended
	return pipeline.SourceFunc(func(ctx context.Context, f *pipeline.Frame) error {
		err := recording.Read(ctx, f)
		if err != nil && ended != nil && !isRegular(os.Stdin) {
			ended(stream.Stdin)
		}
		return err
	})
}

// Live reports whether any source is live.
func (s *Set) Live() bool { return len(s.cameras) > 0 }

// Streams returns the names of the sources that are not among the files.
func (s *Set) Streams() (names []string) {
	for _, c := range s.cameras {
		names = append(names, c.Name)
	}
	if s.recording {
		names = append(names, stream.Stdin)
	}
	return names
}

// Endless reports whether the sources go on until they are stopped.
func (s *Set) Endless() bool { return s.Live() || s.options.Watch }

// Run processes the frames, and writes them to the sinks one at a time, and then
// to the station. Live sources run beside the files. To stop endless sources is no error.
func (s *Set) Run(ctx context.Context, p pipeline.Processor, line *station.Station, sinks ...pipeline.Sink) error {
	o, shared := &s.options, pipeline.Serial(sinks...)
	newSink := func() pipeline.Sink {
		if o.Smooth > 0 {
			return pipeline.Serial(pipeline.NewSmoother(o.Smooth), shared, line.NewSink())
		}
		return pipeline.Serial(shared, line.NewSink())
	}
	group, running := errgroup.WithContext(ctx)
	if len(s.files) > 0 {
		group.Go(func() error { return s.runFiles(running, p, newSink()) })
	}
	if s.recording {
		group.Go(func() error {
			return pipeline.Run(running, pipeline.Stride(s.stdin(running), o.Feed.Stride), p, newSink())
		})
	}
	if s.Live() {
		feed := live.Open(s.cameras, o.Feed)
		defer feed.Close()
		group.Go(func() error { return pipeline.RunLive(running, feed, p, newSink(), live.NewLogger(o.Stream.Warn)) })
	}
	if err := group.Wait(); ctx.Err() == nil || !s.Endless() {
		return err
	}
	return nil
}
