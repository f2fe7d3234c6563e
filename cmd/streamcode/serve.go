package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"streamcode/internal/serve"
	"streamcode/internal/teach"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
	"streamcode/train"
)

const tokenVariable = "STREAMCODE_TOKEN"

type serveFlags struct {
	model                           modelFlags
	sources                         sourceFlags
	recipe                          recipeFlags
	listen, token, examples, preset string
}

func (a *app) serveCommand() *cobra.Command {
	f := serveFlags{sources: sourceFlags{replay: true, loop: true}}
	cmd := &cobra.Command{
		Use:   "serve SOURCE...",
		Short: "Watch cameras in a web page, and teach by painting",
		Long: `Serve labels each SOURCE and shows it in a web page, where you can freeze a frame
and paint classes on it. A video file plays in a loop, as a stand-in camera.`,
		Example: `  streamcode serve 0
  streamcode serve rtsp://belt/1 --model belt.model --examples belt-examples`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, sources []string) error { return a.serve(cmd.Context(), sources, &f) },
	}
	f.model.register(cmd)
	f.sources.register(cmd)
	f.recipe.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "the `ADDRESS` of the page; any but loopback needs a token")
	flags.StringVar(&f.token, "token", "", "the `SECRET` that every request must bring (default: $"+tokenVariable+")")
	flags.StringVar(&f.examples, "examples", "streamcode-examples", "the `FOLDER` that keeps what you paint")
	flags.StringVar(&f.preset, "preset", train.Presets[0].Name, "of the taught model: accurate, fast or paper")
	return cmd
}

func (a *app) serve(ctx context.Context, sources []string, f *serveFlags) error {
	token := cmp.Or(f.token, os.Getenv(tokenVariable))
	listener, err := listen(f.listen, token)
	if err != nil {
		return err
	}
	defer listener.Close()
	teacher, reading, release, err := f.teacher(ctx, a)
	if err != nil {
		return err
	}
	defer release()
	in, err := f.sources.find(a, sources, reading)
	if err != nil {
		return err
	}
	server := serve.New(serve.Options{
		Teacher: teacher, Token: token, EncodeJPEG: media.EncodeJPEG,
		Decode: func(data []byte, m *models.Model, frame *pipeline.Frame) error {
			return media.DecodePicture(data, f.model.reading(m), frame)
		},
	})
	a.log.Info().Msgf("serving http://%s/", listener.Addr())

	// The page outlasts sources that end, such as a picture, unless they all failed.
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(running, listener) })
	group.Go(func() error {
		labelled := false
		note := pipeline.SinkFunc(func(frame *pipeline.Frame, r *pipeline.Result) error {
			labelled = labelled || r != nil
			return a.noteFailure(frame, r)
		})
		err := f.sources.process(running, a, in, teacher, []pipeline.Sink{server, note})
		if err == nil && !labelled {
			err = errors.New("no source gave a frame")
		}
		return err
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// listen refuses, before it opens a port, to be reached from elsewhere without a token.
func listen(address, token string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	switch {
	case err != nil:
		return nil, usagef("--listen takes HOST:PORT: %w", err)
	case token == "" && !resolved.IP.IsLoopback():
		return nil, usagef("other machines can reach %s, so it needs a token: set %s or --token", address, tokenVariable)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}

// teacher loads the model and the examples, and says how to read frames for them. The caller releases it.
func (f *serveFlags) teacher(ctx context.Context, a *app) (t *teach.Teacher, reading media.Options, release func(), err error) {
	preset, err := findPreset(f.preset)
	if err != nil {
		return nil, reading, nil, err
	}
	training, err := f.recipe.options(preset)
	if err != nil {
		return nil, reading, nil, err
	}
	m, threshold, err := f.model.load()
	if err != nil {
		return nil, reading, nil, err
	}
	find, releasePlugins, err := f.model.finder(ctx, a)
	if err != nil {
		return nil, reading, nil, err
	}
	training.Find, reading = find, f.model.reading(m)
	reading.Colour = true // for the page, whatever the model sees
	folder := &teach.Folder{
		Path: f.examples, WritePicture: media.WritePicture, Skipped: a.fail,
		ReadPicture: func(path string) (plugins.Image, error) {
			var frame pipeline.Frame
			err := media.ReadPicture(path, media.Options{Colour: true}, &frame)
			return frame.Image, err
		},
	}
	t, err = teach.New(ctx, folder, teach.Options{
		Model: m, ModelPath: f.model.path, Threshold: threshold, Training: training, MaxSide: reading.MaxSide,
	})
	if err != nil {
		releasePlugins()
		return nil, reading, nil, err
	}
	return t, reading, func() { t.Close(); releasePlugins() }, nil
}
