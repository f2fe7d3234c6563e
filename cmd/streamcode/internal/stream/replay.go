package stream

import (
	"context"
	"errors"
	"io"
	"time"

	"streamcode/cmd/streamcode/internal/live"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// maxLag is how far decoding may fall behind a camera before it gives up catching up.
const maxLag = time.Second

func replay(path string, o Options) *live.Camera {
	return &live.Camera{Name: path, Once: true, Play: func(ctx context.Context, out *live.Output) error {
		for next := time.Now(); ; {
			var err error
			if next, err = playVideo(ctx, path, o.Reading, next, out); !o.Loop || !errors.Is(err, io.EOF) {
				return err
			}
		}
	}}
}

// playVideo sends each frame when it is due, and the first no sooner than start.
// It returns when a further frame would be due.
func playVideo(ctx context.Context, path string, o media.Options, start time.Time, out *live.Output) (next time.Time, err error) {
	video, err := media.OpenVideo(path, o)
	if err != nil {
		return next, err
	}
	defer video.Close()
	err = relay(ctx, out, func(f *pipeline.Frame) error {
		if err := video.Read(ctx, f); err != nil || f.Err != nil {
			return errors.Join(err, f.Err)
		}
		if late := time.Since(start.Add(f.Time)); late > maxLag || late > 0 && f.Index == 0 {
			start = start.Add(late)
		}
		f.Captured = start.Add(f.Time)
		next = f.Captured.Add(interval(video.Rate()))
		select {
		case <-time.After(time.Until(f.Captured)):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return next, err
}
