package media

import (
	"context"
	"errors"
	"io"
	"iter"

	"streamcode/internal/scan"
	"streamcode/pipeline"
)

// Files reads pictures, videos and folders of them. It is a pipeline.Source.
type Files struct {
	options Options
	next    func() (entry, bool)
	stop    func()
	video   *Video // the one being read
}

// An entry is a file to read, or to report.
type entry struct {
	path   string
	format scan.Format
	err    error
}

// Open returns a source of the frames in paths, in that order. Folders are
// walked as by scan.Walk, and files in them that are no media are skipped.
// Whatever cannot be read gives a frame with Err. The caller closes the source.
func Open(paths []string, o Options) *Files {
	next, stop := iter.Pull(entries(paths))
	return &Files{options: o, next: next, stop: stop}
}

func entries(paths []string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for _, root := range paths {
			for path, err := range scan.Walk(root) {
				e := entry{path: path, err: err}
				if err == nil {
					e.format, e.err = scan.Sniff(path)
					if e.format.Kind == scan.Other && path != root {
						continue
					}
				}
				if !yield(e) {
					return
				}
			}
		}
	}
}

// Read fills in the next frame, or returns io.EOF. A picture's pixels are left
// to f.Load.
func (s *Files) Read(ctx context.Context, f *pipeline.Frame) error {
	if s.video != nil {
		if err := s.video.Read(ctx, f); !errors.Is(err, io.EOF) {
			return err
		}
		s.video.Close()
		s.video = nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	e, ok := s.next()
	if !ok {
		return io.EOF
	}
	f.Source, f.Err = e.path, e.err
	switch {
	case e.err != nil:
	case e.format.Kind == scan.Video:
		s.video, f.Err = OpenVideo(e.path, s.options)
		if f.Err == nil {
			return s.video.Read(ctx, f)
		}
	default:
		f.Still = true
		f.Load = func(f *pipeline.Frame) error { return ReadPicture(e.path, s.options, f) }
	}
	return nil
}

// Close releases the source. It must not be called during a Read.
func (s *Files) Close() error {
	s.stop()
	if s.video != nil {
		return s.video.Close()
	}
	return nil
}
