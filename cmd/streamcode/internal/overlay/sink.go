package overlay

import (
	"errors"
	"time"

	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// A Video receives the frames of one video file, all of one size, with their times in the source.
type Video interface {
	Write(img *plugins.Image, at time.Duration) error
	Close() error
}

// Media writes files of the type that their extension names, and the folders for them.
type Media struct {
	// Kind says what can be written to a path, or gives scan.Other.
	Kind func(path string) scan.Kind
	// WritePicture is called from several goroutines at once.
	WritePicture func(path string, img *plugins.Image) error
	// CreateVideo starts a video with the rate of first.Source.
	CreateVideo func(path string, first *pipeline.Frame) (Video, error)
}

// Sink is a pipeline.Sink that saves an overlay of every frame that was read.
type Sink struct {
	Painter

	paths    *namer
	media    Media
	pictures *saver

	video  Video
	source string       // of the open video
	slides bool         // the open video is made of pictures
	grid   plugins.Grid // the size of its frames
}

// NewSink returns a Sink to out: a picture or a video if its extension says so,
// and otherwise a folder. inputs are the sources as the user gave them. The caller
// must Close the Sink.
func NewSink(out string, inputs []string, media Media) *Sink {
	return &Sink{paths: newNamer(out, media.Kind(out), inputs), media: media, pictures: newSaver(media.WritePicture)}
}

// Write implements pipeline.Sink. A picture's error comes from a later call, or from Close.
func (s *Sink) Write(f *pipeline.Frame, r *pipeline.Result) error {
	if f.Err != nil {
		return nil
	}
	if !s.continuesVideo(f) {
		if err := s.closeVideo(); err != nil {
			return err
		}
		path := s.paths.next(f)
		if s.media.Kind(path) == scan.Picture {
			return s.pictures.start(path, s.Size(&f.Image, r), func(canvas *plugins.Image) { s.drawOn(canvas, &f.Image, r) })
		}
		video, err := s.media.CreateVideo(path, f)
		if err != nil {
			return err
		}
		s.video, s.source, s.slides, s.grid = video, f.Source, f.Still, f.Image.Grid()
	}
	return s.video.Write(s.Draw(&f.Image, r), f.Time)
}

// continuesVideo reports whether f belongs in the open video.
func (s *Sink) continuesVideo(f *pipeline.Frame) bool {
	if s.video == nil || f.Image.Grid() != s.grid || f.Still != s.slides {
		return false
	}
	return f.Still || f.Index > 0 && f.Source == s.source
}

func (s *Sink) closeVideo() error {
	video := s.video
	if video == nil {
		return nil
	}
	s.video = nil
	return video.Close()
}

// Close finishes what is being written.
func (s *Sink) Close() error { return errors.Join(s.pictures.wait(), s.closeVideo()) }
