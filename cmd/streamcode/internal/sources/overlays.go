package sources

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"streamcode/cmd/streamcode/internal/overlay"
	"streamcode/internal/output"
	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

// Overlays is a sink that holds an overlay for each source that runs beside the
// files, by name, and under "" the one for the files.
type Overlays map[string]*overlay.Sink

// Overlays numbers those of sources that run at once: out-1.mp4, out-2.mp4.
// A file that may not be replaced goes to refused, from any goroutine, and the run
// goes on. The caller closes the overlays.
func (s *Set) Overlays(g *output.Guard, out string, heatMap bool, refused func(path string, err error)) (Overlays, error) {
	names, all := s.Streams(), Overlays{}
	if len(s.files) > 0 {
		names = append(names, "")
	}
	for i, name := range names {
		path := filepath.Clean(out)
		if name != "" && len(names) > 1 {
			path = numbered(path, i+1)
		}
		if err := checkOverlay(g, path); err != nil {
			return nil, err
		}
		sink := overlay.NewSink(path, s.names, s.overlayMedia(g, refused))
		all[name] = sink
		if heatMap {
			sink.Style = overlay.Novelty
		}
	}
	return all, nil
}

func numbered(out string, n int) string {
	if media.OutputKind(out) == scan.Other {
		return filepath.Join(out, fmt.Sprint("source-", n))
	}
	ext := filepath.Ext(out)
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(out, ext), n, ext)
}

// checkOverlay checks a file or a folder. The folders that lead to it are made later.
func checkOverlay(g *output.Guard, path string) error {
	info, err := os.Stat(path)
	switch {
	case media.OutputKind(path) == scan.Other, err == nil && info.IsDir():
		return g.CheckFolder(output.Overlay, path)
	case errors.Is(err, fs.ErrNotExist):
		return g.CheckFolder(output.Overlay, filepath.Dir(output.Resolve(path)))
	}
	return g.Check(output.Overlay, path)
}

func (s *Set) overlayMedia(g *output.Guard, refused func(path string, err error)) overlay.Media {
	return overlay.Media{
		Kind: media.OutputKind,
		WritePicture: func(path string, img *plugins.Image) error {
			if err := g.MakeFolder(output.Overlay, path); err != nil {
				return err
			}
			err := media.EncodePicture(path, img, func(file []byte) error { return g.WriteFile(output.Overlay, path, file) })
			if output.ConcernsOneFile(err) {
				refused("overlay", err)
				return nil
			}
			return err
		},
		CreateVideo: func(path string, first *pipeline.Frame) (overlay.Video, error) {
			if err := g.MakeFolder(output.Overlay, path); err != nil {
				return nil, err
			}
			file, err := g.Create(output.Overlay, path)
			if output.ConcernsOneFile(err) {
				refused(first.Source, err)
				return unsavedVideo{}, nil
			}
			if err != nil {
				return nil, err
			}
			return media.NewVideoWriter(file, path, s.overlayRate(first))
		},
	}
}

// An unsavedVideo takes the frames of an overlay that was refused.
type unsavedVideo struct{}

func (unsavedVideo) Write(*plugins.Image, time.Duration) error { return nil }
func (unsavedVideo) Close() error                              { return nil }

// overlayRate returns the nominal rate of a frame's source, or that of a slide show.
func (s *Set) overlayRate(first *pipeline.Frame) float64 {
	if first.Still {
		return 1
	}
	const usualRate = 30
	return cmp.Or(first.Rate, s.options.Stream.Device.Rate, usualRate) / float64(s.options.Feed.Stride)
}

// Write implements pipeline.Sink.
func (o Overlays) Write(f *pipeline.Frame, r *pipeline.Result) error {
	return cmp.Or(o[f.Source], o[""]).Write(f, r)
}

// Close finishes the videos.
func (o Overlays) Close() (err error) {
	for _, sink := range o {
		err = errors.Join(err, sink.Close())
	}
	return err
}
