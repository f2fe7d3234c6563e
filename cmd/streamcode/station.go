package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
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

// A byteSize is a flag such as 500MB or 1.5GiB.
type byteSize int64

var byteUnits = map[string]float64{
	"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
}

func (s *byteSize) Set(text string) error {
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	size := number * byteUnits[strings.TrimSuffix(strings.ToLower(strings.TrimSpace(unit)), "b")]
	// A bare 500 is meant as megabytes, and to obey it would keep nothing.
	if err != nil || size < 16e3 || size >= math.MaxInt64 {
		return errors.New("a size is at least 16kB, and is written like 500MB or 2GB")
	}
	*s = byteSize(size)
	return nil
}

func (s *byteSize) String() string { return fmt.Sprintf("%gGB", float64(*s)/1e9) }
func (*byteSize) Type() string     { return "size" }
