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
		next := time.Now()
		for {
			video, err := media.OpenVideo(path, o.Reading)
			if err != nil {
				return err
			}
			next, err = playPaced(ctx, video, next, out)
			video.Close()
			if !o.Loop || !errors.Is(err, io.EOF) {
				return err
			}
		}
	}}
}

// readFrame reads a video's next frame, and takes a frame without pixels for a failure.
func readFrame(ctx context.Context, video *media.Video, f *pipeline.Frame) error {
	if err := video.Read(ctx, f); err != nil {
		return err
	}
	return f.Err
}

// playPaced sends each frame when it is due, and the first no sooner than start.
// It returns the time at which a further frame would be due.
func playPaced(ctx context.Context, video *media.Video, start time.Time, out *live.Output) (next time.Time, err error) {
	err = relay(ctx, out, func(f *pipeline.Frame) error {
		if err := readFrame(ctx, video, f); err != nil {
			return err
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
