package sources

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"streamcode/cmd/streamcode/internal/address"
	"streamcode/cmd/streamcode/internal/overlay"
	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// Overlays is a sink that holds an overlay for each source that runs beside the
// files, by name, and under "" the one for the files.
type Overlays map[string]*overlay.Sink

// Overlays numbers those of sources that run at once: out-1.mp4, out-2.mp4.
// The caller closes them.
func (s *Set) Overlays(out string, heatMap bool) (Overlays, error) {
	names, all := s.streams(), Overlays{}
	if len(s.files) > 0 {
		names = append(names, "")
	}
	inputs := slices.DeleteFunc(slices.Clone(s.names), address.IsURL)
	for i, name := range names {
		path := filepath.Clean(out)
		if name != "" && len(names) > 1 {
			path = numbered(path, i+1)
		}
		sink, err := overlay.NewSink(path, inputs, overlay.Media{Kind: media.OutputKind, WritePicture: media.WritePicture, CreateVideo: s.createVideo})
		if err != nil {
			return nil, err
		}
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

// createVideo starts an overlay video at the nominal rate of its source, or as a slide show.
func (s *Set) createVideo(path string, first *pipeline.Frame) (overlay.Video, error) {
	if first.Still {
		return media.CreateVideo(path, 1)
	}
	rate := cmp.Or(s.options.Stream.Device.Rate, 30) // of a stream
	if source, err := media.OpenVideo(first.Source, media.Options{}); err == nil {
		defer source.Close()
		rate = source.Rate()
	}
	return media.CreateVideo(path, rate/float64(s.options.Feed.Stride))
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
