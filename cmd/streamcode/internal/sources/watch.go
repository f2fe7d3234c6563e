package sources

import (
	"context"
	"errors"
	"io"
	"os"

	"streamcode/cmd/streamcode/internal/watch"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// split sorts the files' names into the folders that are watched and the rest.
func (s *Set) split() (once, watched []string) {
	for _, name := range s.files {
		if info, err := os.Stat(name); s.options.Watch && err == nil && info.IsDir() {
			watched = append(watched, name)
		} else {
			once = append(once, name)
		}
	}
	return once, watched
}

// A fileReader reads the wanted frames of some files.
type fileReader struct {
	pipeline.Source
	io.Closer
}

func (s *Set) openFiles(paths ...string) fileReader {
	reading := s.options.Stream.Reading
	reading.Stride = s.options.Feed.Stride
	files := media.Open(paths, reading)
	return fileReader{s.withoutExcluded(files), files}
}

// runFiles labels the files, and then goes on with what the watched folders hold and get.
func (s *Set) runFiles(ctx context.Context, p pipeline.Processor, sink pipeline.Sink) error {
	once, watched := s.split()
	files := s.openFiles(once...)
	defer files.Close()
	if err := pipeline.Run(ctx, files, p, sink); err != nil || len(watched) == 0 {
		return err
	}
	arriving, err := watch.Open(watched, watch.Options{
		Open: func(path string) watch.Reader { return s.openFiles(path) },
		Warn: s.options.Stream.Warn,
	})
	if err != nil {
		return err
	}
	defer arriving.Close()
	return pipeline.Run(ctx, arriving, p, sink, arriving)
}

func (s *Set) checkWatch() error {
	if _, watched := s.split(); s.options.Watch && len(watched) == 0 {
		return errors.New("--watch needs a source that is a folder")
	}
	return nil
}
