// Package stream holds the cameras of package live: local devices, RTSP, MJPEG,
// FLV and HLS over HTTP, pipes, and video files that stand in for a camera.
package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strconv"
	"strings"

	"streamcode/cmd/streamcode/internal/address"
	"streamcode/cmd/streamcode/internal/live"
	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// Stdin is the source that stands for standard input.
const Stdin = "-"

// Options say how sources are opened.
type Options struct {
	Reading media.Options
	Device  media.CameraSettings
	Replay  bool                       // a video file is a camera
	Loop    bool                       // and never ends
	Warn    func(source, about string) // hears of settings that a device refuses
}

// Find returns the camera that a URL, device or replayed video names.
// It returns nil for any other source.
func Find(source string, o Options) (*live.Camera, error) {
	switch {
	case address.IsURL(source):
		return network(source, o.Reading)
	case address.HasLogin(source) && !exists(source):
		// As a missing file, it would be named with its password.
		return nil, errors.New("a source with a login is no file and no URL: begin it with rtsp:// or http://")
	case isDevice(source):
		return device(source, o), nil
	case o.Replay:
		if format, err := scan.Sniff(source); err == nil && format.Kind == scan.Video {
			return replay(source, o), nil
		}
	}
	return nil, nil
}

// A networkCamera is a stream at a URL.
type networkCamera struct {
	url     *url.URL // with the login
	options media.Options
	login   *login
}

func network(source string, o media.Options) (*live.Camera, error) {
	u, name, err := address.Parse(source)
	if err != nil {
		return nil, err
	}
	camera := &networkCamera{url: u, options: o, login: newLogin(u)}
	play := camera.playHTTP
	switch u.Scheme {
	case "http", "https":
	case "rtsp", "rtsps":
		play = camera.playRTSP
	default:
		return nil, fmt.Errorf("%q is neither RTSP nor HTTP: %s", name, pipeAdvice)
	}
	return &live.Camera{Name: name, Play: func(ctx context.Context, out *live.Output) error {
		err := play(ctx, out)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errCut) {
			return io.EOF
		}
		return address.Cause(err)
	}}, nil
}

// isDevice reports whether source is a camera's path, or a number that names no file.
func isDevice(source string) bool {
	if _, err := strconv.ParseUint(source, 10, 8); err == nil {
		return !exists(source)
	}
	return strings.HasPrefix(source, "/dev/video") || strings.HasPrefix(source, "/dev/v4l/")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func device(source string, o Options) *live.Camera {
	camera := media.NewCamera(source, o.Device, o.Reading, func(about string) { o.Warn(source, about) })
	return &live.Camera{Name: source, Play: func(ctx context.Context, out *live.Output) error {
		if err := camera.Open(); err != nil {
			return err
		}
		defer camera.Close()
		return relay(ctx, out, func(f *pipeline.Frame) error {
			skipped, err := camera.Read(ctx, &f.Image)
			out.Drop(skipped)
			f.Width, f.Height = f.Image.Width, f.Image.Height
			return err
		})
	}}
}

// relay sends on the frames that next gives, until it fails.
func relay(ctx context.Context, out *live.Output, next func(*pipeline.Frame) error) error {
	var f pipeline.Frame
	for ctx.Err() == nil {
		if err := next(&f); err != nil {
			return err
		}
		out.Send(&f)
	}
	return ctx.Err()
}
