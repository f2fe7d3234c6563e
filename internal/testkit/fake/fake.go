// Package fake lets a test binary serve as a plugin that misbehaves on demand.
package fake

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/plugins"
	"streamcode/plugins/kit"
	"streamcode/plugins/protocol"
)

// ServeIfAsked serves the plugin if a host started this process. Call it from TestMain.
func ServeIfAsked() {
	if os.Getenv(protocol.Handshake.MagicCookieKey) != "" {
		kit.Serve(New)
		os.Exit(0)
	}
}

// Self returns the shell words that start this test program again. `make arm64` names the emulator.
func Self(t testing.TB) string {
	self, err := os.Executable()
	require.NoError(t, err)
	return fmt.Sprintf("%s '%s'", os.Getenv("STREAMCODE_EMULATOR"), self)
}

// Script writes a shell script that runs commands and then the plugin, as its child.
func Script(t testing.TB, path, commands string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\n%s\n%s || exit $?\n", commands, Self(t)), 0o777))
	return path
}

// New makes an extractor of 2×2 matrices that hold a block's first and last pixels. A frame that
// begins with "!ACT!" makes it misbehave, and the setting always=ACT does so for every frame.
func New(settings plugins.Settings) (plugins.Extractor, error) {
	settings, err := settings.WithDefaults(plugins.Settings{"always": "", "manifold": "spd", "pixels": "grey"})
	return extractor{
		Name: "fake", Version: cmp.Or(os.Getenv("VERSION"), "1"), Settings: settings,
		Pixels: plugins.PixelFormat(settings["pixels"]), Manifold: plugins.Manifold(settings["manifold"]), Size: 2, Points: 1,
	}, err
}

type extractor plugins.Spec

var calls atomic.Int32

func (e extractor) Spec() plugins.Spec { return plugins.Spec(e) }

func (e extractor) Extract(dst []float32, img *plugins.Image) error {
	act, n := e.Settings["always"], e.Spec().BlockLen()
	if parts := strings.Split(string(img.Pix[:plugins.BlockSize]), "!"); len(parts) > 2 && parts[0] == "" {
		act = parts[1]
	}
	blocks, last := img.Grid().Len(), dst[len(dst)-n:]
	if act == "too few" {
		blocks--
	}
	for i := range blocks {
		pix := img.Block(i)
		copy(dst[i*n:][:n], []float32{1 + float32(pix[0]), 0, 0, 1 + float32(pix[(plugins.BlockSize-1)*(img.Stride()+1)])})
	}
	switch act {
	case "panic":
		panic("out of ideas")
	case "exit":
		os.Exit(3)
	case "hang":
		fmt.Println("hanging")
		time.Sleep(time.Hour)
	case "linger": // until the first run is killed
		if os.Mkdir(os.Getenv("MARK"), 0o777) == nil {
			time.Sleep(time.Hour)
		}
	case "refuse":
		return errors.New("not this one")
	case "print":
		fmt.Println("to standard output")
		fmt.Fprintln(os.Stderr, "to standard error")
		fmt.Print(strings.Repeat("flood\n", 1e5), strings.Repeat("x", 1e6))
	case "NaN":
		last[0] = float32(math.NaN())
	case "infinite":
		last[0] = float32(math.Inf(1))
	case "indefinite":
		copy(last, []float32{1, 2, 2, 1})
	case "singular":
		copy(last, []float32{0, 0, 0, 1})
	case "asymmetric":
		copy(last, []float32{1, 0.5, 0, 1})
	case "counting":
		last[0] += float32(calls.Add(1))
	case "backwards":
		slices.Reverse(dst)
	case "blind": // in the dark
		last[0] /= float32(slices.Max(img.Pix))
	case "whole blocks":
		if img.Width%plugins.BlockSize != 0 {
			return errors.New("ragged")
		}
	case "pid":
		last[0] = float32(os.Getpid())
	case "tell":
		input, err := io.ReadAll(os.Stdin)
		return errors.Join(err, fmt.Errorf("input %q, environment %q", input, os.Environ()))
	}
	return nil
}
