package overlay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/pipeline"
	"streamcode/plugins"
)

var (
	pictureTypes = []string{".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff"}
	videoTypes   = []string{".mp4", ".m4v", ".mov", ".mkv", ".avi", ".webm"}
)

// A Video receives the frames of one video file, all of one size.
type Video interface {
	Write(*plugins.Image) error
	Close() error
}

// Media writes files of the type that their extension names.
type Media struct {
	WritePicture func(path string, img *plugins.Image) error
	// CreateVideo starts a video with the size of first.Image and the rate of
	// first.Source.
	CreateVideo func(path string, first *pipeline.Frame) (Video, error)
}

// Sink is a pipeline.Sink that saves an overlay of every frame that was read.
type Sink struct {
	Painter

	out, ext string // ext is empty if out is a folder
	inputs   []string
	media    Media
	taken    map[string]bool // the paths written so far, but for numbered frames, which may never end

	// Frames that are written as pictures start a new pass when their numbers stop rising.
	pass, nextFrame int

	video  Video
	source string       // of the open video
	slides bool         // the open video is made of pictures
	grid   plugins.Grid // the size of its frames
}

// NewSink returns a Sink to out: a picture or a video if its extension says so,
// and otherwise a folder. inputs are the sources as the user gave them, none of
// which out may be or lie in. The caller must Close the Sink.
func NewSink(out string, inputs []string, media Media) (*Sink, error) {
	s := &Sink{out: out, media: media, taken: map[string]bool{}}
	ext := strings.ToLower(filepath.Ext(out))
	if info, err := os.Stat(out); (err != nil || !info.IsDir()) && slices.Contains(slices.Concat(pictureTypes, videoTypes), ext) {
		s.ext = filepath.Ext(out)
	}
	for _, input := range inputs {
		s.inputs = append(s.inputs, resolve(input))
	}
	return s, s.checkNotInput(out)
}

// Write implements pipeline.Sink.
func (s *Sink) Write(f *pipeline.Frame, r *pipeline.Result) error {
	if f.Err != nil {
		return nil
	}
	img := s.Draw(&f.Image, r)
	if !s.continuesVideo(f) {
		if err := s.Close(); err != nil {
			return err
		}
	}
	if s.video == nil {
		path, err := s.nextPath(f)
		if err != nil {
			return err
		}
		if !isVideo(path) {
			return s.media.WritePicture(path, img)
		}
		video, err := s.media.CreateVideo(path, f)
		if err != nil {
			return err
		}
		s.video, s.source, s.slides, s.grid = video, f.Source, f.Still, img.Grid()
	}
	return s.video.Write(img)
}

// continuesVideo reports whether f belongs in the open video.
func (s *Sink) continuesVideo(f *pipeline.Frame) bool {
	if f.Image.Grid() != s.grid || f.Still != s.slides {
		return false
	}
	return f.Still || f.Index > 0 && f.Source == s.source
}

// Close finishes the video that is being written, if there is one.
func (s *Sink) Close() error {
	video := s.video
	if video == nil {
		return nil
	}
	s.video = nil
	return video.Close()
}

// nextPath returns a path for f that this run has not used, in a folder that exists.
func (s *Sink) nextPath(f *pipeline.Frame) (string, error) {
	stem, ext := strings.TrimSuffix(s.out, s.ext), s.ext
	switch {
	case ext == "" && f.Still:
		stem, ext = filepath.Join(s.out, s.name(f.Source)), ".overlay.jpg"
	case ext == "":
		stem, ext = filepath.Join(s.out, s.name(f.Source)), ".overlay.mp4"
	case !f.Still && !isVideo(ext):
		return s.prepare(s.framePath(stem, f.Index))
	}
	path := stem + ext
	if s.taken[path] {
		for n := len(s.taken) + 1; s.taken[path]; n++ {
			path = fmt.Sprintf("%s-%d%s", stem, n, ext)
		}
	}
	s.taken[path] = true
	return s.prepare(path)
}

// framePath names the picture of a video's frame: out-000007.png, or out-000007-2.png in a second pass.
func (s *Sink) framePath(stem string, index int) string {
	if index < s.nextFrame {
		s.pass++
	}
	s.nextFrame = index + 1
	if s.pass == 0 {
		return fmt.Sprintf("%s-%06d%s", stem, index, s.ext)
	}
	return fmt.Sprintf("%s-%06d-%d%s", stem, index, s.pass+1, s.ext)
}

// prepare makes the folder of a path, unless the path would harm an input.
func (s *Sink) prepare(path string) (string, error) {
	if err := s.checkNotInput(path); err != nil {
		return "", err
	}
	return path, os.MkdirAll(filepath.Dir(path), 0o777)
}

// name returns a source's path below its input folder, or else its last element.
func (s *Sink) name(source string) string {
	path := filepath.Join(resolve(filepath.Dir(source)), filepath.Base(source))
	for _, input := range s.inputs {
		if below, ok := strings.CutPrefix(path, input+string(filepath.Separator)); ok {
			return below
		}
	}
	if strings.Contains(source, "://") {
		return "stream" // a URL may hold secrets
	}
	return filepath.Base(source)
}

func (s *Sink) checkNotInput(path string) error {
	target := resolve(path)
	for _, input := range s.inputs {
		if rel, err := filepath.Rel(input, target); err == nil && filepath.IsLocal(rel) {
			return fmt.Errorf("the overlay %q would be written over or into the input %q: choose another place", path, input)
		}
	}
	return nil
}

// resolve returns an absolute path without links, even if its end does not exist.
func resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	target, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	if err != nil {
		return path
	}
	return target
}

func isVideo(path string) bool {
	return slices.Contains(videoTypes, strings.ToLower(filepath.Ext(path)))
}
