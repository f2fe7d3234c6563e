package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"streamcode/cmd/streamcode/internal/serve"
	"streamcode/cmd/streamcode/internal/teach"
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
	var f serveFlags
	f.sources.Stream.Replay, f.sources.Stream.Loop = true, true
	cmd := &cobra.Command{
		Use:   "serve [SOURCE...]",
		Short: "Watch cameras in a web page, review defects, and teach by painting",
		Long: `Serve labels each SOURCE and shows it in a web page, where you can freeze a frame
and paint classes on it. A SOURCE is a camera (0, /dev/video0), an RTSP or HTTP URL,
- for standard input, a picture, or a video file, which plays in a loop as a stand-in camera.
With no SOURCE, it waits for pictures that are posted to /api/label.`,
		Example: `  streamcode serve 0
  streamcode serve rtsp://belt/1 --model belt.model --examples belt-examples`,
		RunE: func(_ *cobra.Command, sources []string) error { return a.serve(sources, &f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "the `ADDRESS` of the page; any but loopback needs a token")
	flags.StringVar(&f.token, "token", "", "the `SECRET` that every request must bring (default: $"+tokenVariable+")")
	flags.StringVar(&f.examples, "examples", "streamcode-examples", "the `FOLDER` that keeps what you paint")
	flags.StringVar(&f.preset, "preset", train.Presets[0].Name, "of the taught model: accurate, fast or paper")
	f.model.register(cmd)
	f.sources.register(cmd)
	f.sources.registerStation(cmd)
	a.acceptSettings(cmd)
	f.recipe.register(cmd)
	cobra.CheckErr(flags.MarkHidden("whiten")) // no preset has such a coder
	return cmd
}

func (a *app) serve(sources []string, f *serveFlags) error {
	media.ConserveMemory()
	token := cmp.Or(f.token, os.Getenv(tokenVariable))
	listener, err := listen(f.listen, token)
	if err != nil {
		return err
	}
	defer listener.Close()
	teacher, reading, err := f.teacher(a)
	if err != nil {
		return err
	}
	defer teacher.Close()
	f.sources.keep.fallback = filepath.Join(f.examples, ".defects")
	set, err := f.sources.find(a, sources, reading)
	if err != nil {
		return err
	}
	line, err := f.sources.station(a, sources)
	if err != nil {
		return err
	}
	server := serve.New(serve.Options{
		Teacher: teacher, Station: line, Token: token,
		Streams: set.Streams(), Reading: reading, Posting: f.posting,
	})
	set.OnEnd(server.Ended)
	set.Exclude(f.examples)
	a.log.Info().Msgf("serving http://%s/", listener.Addr())

	// The page outlasts sources that end, such as a picture, unless they all failed.
	group, running := errgroup.WithContext(a.ctx)
	group.Go(func() error { return server.Serve(running, listener) })
	group.Go(func() error {
		var count tally
		err := a.runSources(running, set, line, teacher, server, &count)
		if err == nil && count.labelled == 0 && len(sources) > 0 {
			err = errors.New("no source gave a frame")
		}
		return err
	})
	if err := group.Wait(); a.ctx.Err() == nil {
		return err
	}
	return nil
}

// posting says how a posted picture is read for m. The crop and the scale of the sources do not apply.
func (f *serveFlags) posting(m *models.Model) media.Options {
	return media.Options{Colour: m.Descriptor.Colour(), Bits: f.model.bits, Preprocessing: f.model.limit(m.Preprocessing)}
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

// teacher loads the model and the examples, and says how to read frames for them.
func (f *serveFlags) teacher(a *app) (t *teach.Teacher, reading media.Options, err error) {
	preset, err := findPreset(f.preset, "")
	if err != nil {
		return nil, reading, err
	}
	m, threshold, err := f.model.loadForPictures()
	if err != nil {
		return nil, reading, err
	}
	recipe, err := f.recipe.recipe(a, &f.model.extractorFlags)
	if err != nil {
		return nil, reading, err
	}
	preprocessing, err := f.sources.framing.apply(f.model.limit(m.Preprocessing))
	if err != nil {
		return nil, reading, err
	}
	if f.model.path == "" { // the embedded model only waits for a taught one, which must get the camera's full detail
		preprocessing.ReducesVideo = false
	}
	examples := &teach.Folder{Path: f.examples, ReadPicture: readExample, WritePicture: media.WritePicture, Skipped: a.fail}
	t, err = teach.New(a.ctx, examples, teach.Options{
		Model: m, ModelPath: f.model.path, Threshold: threshold, Training: recipe(preset),
		Preprocessing: preprocessing,
	})
	if err != nil {
		return nil, reading, err
	}
	// The page wants colour, whatever the model sees.
	return t, media.Options{Colour: true, Bits: f.model.bits, Preprocessing: t.Preprocessing()}, nil
}

func readExample(path string) (plugins.Image, error) {
	var frame pipeline.Frame
	err := media.ReadPicture(path, media.Options{Colour: true}, &frame)
	return frame.Image, err
}
