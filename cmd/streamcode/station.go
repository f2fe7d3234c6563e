package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/cmd/streamcode/internal/live"
	"streamcode/cmd/streamcode/internal/station"
	"streamcode/internal/output"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

// keepFlags say where defects are kept.
type keepFlags struct {
	folder   string
	fallback string // the folder without --keep; it is hidden, so no source reads it
	limit    byteSize
}

func (f *keepFlags) wanted() bool { return f.folder != "" || f.fallback != "" }

// registerStation adds the flags of the commands that can run a line.
func (f *sourceFlags) registerStation(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.keep.limit = 1e9
	flags.StringVar(&f.keep.folder, "keep", "", "save the pictures and the record of each defect in `DIR`")
	flags.Var(&f.keep.limit, "keep-limit", "the `SIZE` at which the oldest kept defects make room, such as 500MB")
	flags.BoolVar(&f.Watch, "watch", false, "go on labelling files as they arrive in a source folder")
}

// station opens the outlets for the events of these sources. They are closed when the command has ended.
func (f *sourceFlags) station(a *app, sources []string) (*station.Station, error) {
	o := station.Options{Debounce: f.debounce, Stall: f.Feed.Stall, Broker: f.broker, Log: a.log}
	if f.events {
		o.Events = live.Interruptible(a.ctx, a.stdout)
	}
	folder := f.keep.fallback
	if f.keep.folder != "" {
		folder = f.keep.folder
		if err := a.guard(sources...).CheckFolder(output.Kept, folder); err != nil {
			return nil, usageError{err}
		}
	}
	if folder != "" {
		o.Keep = &keep.Options{
			Folder: folder, Limit: int64(f.keep.limit), Encode: encodePicture,
			Warn: func(about string) { a.warn(folder, about) },
		}
	}
	s, err := station.Open(o)
	if err != nil {
		return nil, usageError{err}
	}
	a.cleanups = append(a.cleanups, func() { s.Close(patience(a.ctx)) })
	return s, nil
}

// patience returns how long the end of a run waits for the broker.
func patience(ctx context.Context) time.Duration {
	if ctx.Err() != nil {
		return 500 * time.Millisecond
	}
	return 5 * time.Second
}

func encodePicture(img *plugins.Image, extension string) (data []byte, err error) {
	err = media.EncodePicture(extension, img, func(file []byte) error {
		data = slices.Clone(file)
		return nil
	})
	return data, err
}
