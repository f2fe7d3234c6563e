package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/plugins/host"
)

func TestPlugins(t *testing.T) {
	work := t.TempDir()
	compiler, environment := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", work,
		"../streamcode-plugin-covariance", "../streamcode-plugin-sqrtdensity"), os.Environ()
	output, err := compiler.CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Chdir(work)
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "PATH"} {
		t.Setenv(variable, t.TempDir())
	}
	for class := range 2 {
		img, random := image.NewGray(image.Rect(0, 0, 130, 100)), rand.New(rand.NewPCG(1, 2))
		for i := range img.Pix {
			img.Pix[i] = uint8(random.IntN(60) + class*(i%4*60))
		}
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, img))
		require.NoError(t, os.MkdirAll(fmt.Sprint("data/", class), 0o777))
		require.NoError(t, os.WriteFile(fmt.Sprint("data/", class, "/a.png"), file.Bytes(), 0o666))
	}
	// expect runs a command line, and returns its standard output and error.
	expect := func(t *testing.T, status int, line string) (string, string) {
		var stdout, stderr strings.Builder
		require.Equal(t, status, run(t.Context(), strings.Fields(line), &stdout, &stderr), "%s\n%s%s", line, &stdout, &stderr)
		return stdout.String(), stderr.String()
	}
	const (
		both  = " --plugin-timeout 1m --plugin streamcode-plugin-covariance --plugin streamcode-plugin-sqrtdensity"
		train = "train data --preset fast --extractor covariance --extractor covariance:scales=2 --extractor sqrtdensity --out "
		label = "label data --format jsonl --blocks --model "
	)
	expect(t, exitOK, train+"inside.model")

	t.Run("give the results of the built-in extractors", func(t *testing.T) {
		expect(t, exitOK, train+"outside.model"+both)
		want, _ := expect(t, exitOK, label+"inside.model")
		got, log := expect(t, exitOK, label+"outside.model"+both)
		assert.Contains(t, want, `"label":"1"`)
		assert.Equal(t, want, got)
		assert.Empty(t, log)
	})
	t.Run("are pinned by a checksum", func(t *testing.T) {
		sum, err := host.Program{Path: "streamcode-plugin-covariance"}.Checksum()
		require.NoError(t, err)
		expect(t, exitOK, label+"inside.model --plugin streamcode-plugin-covariance@sha256:"+sum)
		_, log := expect(t, exitFailed, label+"inside.model --plugin streamcode-plugin-sqrtdensity@sha256:"+sum)
		assert.Contains(t, log, "not the pinned")
		expect(t, exitUsage, label+"inside.model --plugin streamcode-plugin-covariance@sha256:abc")
	})
	t.Run("do not go unused in silence", func(t *testing.T) {
		_, log := expect(t, exitOK, "train data --preset fast --extractor covariance --out unused.model"+both)
		assert.Contains(t, log, "streamcode-plugin-sqrtdensity was not used")
	})
	t.Run("say how to supply a missing one", func(t *testing.T) {
		_, log := expect(t, exitFailed, "train data --extractor ripple --out none.model")
		assert.Contains(t, log, "put streamcode-plugin-ripple in "+host.Folder())
	})
	t.Run("are listed, broken or not", func(t *testing.T) {
		require.NoError(t, os.MkdirAll(host.Folder(), 0o777))
		require.NoError(t, os.Link("streamcode-plugin-covariance", filepath.Join(host.Folder(), "streamcode-plugin-covariance")))
		require.NoError(t, os.WriteFile(filepath.Join(host.Folder(), "streamcode-plugin-broken"), []byte("#!/bin/sh\nexit 7"), 0o777))
		list, log := expect(t, exitFailed, "plugin list")
		assert.Regexp(t, `sqrtdensity .* sphere.* built in`, list)
		assert.Contains(t, list, "streamcode-plugin-covariance (only with --plugin)")
		assert.Regexp(t, `streamcode-plugin-broken: .*exit status 7`, log)
	})
	t.Run("are checked", func(t *testing.T) {
		report, _ := expect(t, exitOK, "plugin check streamcode-plugin-covariance --plugin-timeout 1m")
		assert.Regexp(t, `ok +determinism`, report)
		report, _ = expect(t, exitFailed, "plugin check streamcode-plugin-covariance --settings scales=3")
		assert.Regexp(t, `FAIL +declaration`, report)
	})
	t.Run("are written, and used without --extractor", func(t *testing.T) {
		expect(t, exitUsage, "plugin new Ripple")
		expect(t, exitOK, "plugin new ripple")
		expect(t, exitFailed, "plugin new ripple")
		build := exec.CommandContext(t.Context(), compiler.Path, "build", "-buildvcs=false", "-o", "plugin")
		build.Dir, build.Env = "ripple", environment
		output, err := build.CombinedOutput()
		require.NoError(t, err, "%s", output)

		const ripple = " --plugin-timeout 1m --plugin ripple/plugin"
		expect(t, exitOK, "train data --preset fast --out ripple.model"+ripple)
		m, err := models.Load("ripple.model")
		require.NoError(t, err)
		require.Len(t, m.Descriptor, 1)
		assert.Equal(t, "ripple", m.Descriptor[0].Name)
		_, log := expect(t, exitOK, "eval data --split blocks --method paper"+ripple)
		assert.NotContains(t, log, "was not used")
	})
}
