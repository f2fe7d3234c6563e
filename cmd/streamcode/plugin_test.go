package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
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
		workshop{t}.grey(fmt.Sprint("data/", class, "/a.png"), texture.Draw(class, 130, 100, 0))
	}
	const (
		both  = " --plugin-timeout 1m --plugin streamcode-plugin-covariance --plugin streamcode-plugin-sqrtdensity"
		train = "train data --preset fast --extractor covariance --extractor covariance:scales=2 --extractor sqrtdensity --out "
		label = "label data --format jsonl --blocks --model "
	)
	workshop{t}.expect(exitOK, train+"inside.model")

	t.Run("give the results of the built-in extractors", func(t *testing.T) {
		workshop{t}.expect(exitOK, train+"outside.model"+both)
		want, _ := workshop{t}.expect(exitOK, label+"inside.model")
		got, log := workshop{t}.expect(exitOK, label+"outside.model"+both)
		assert.Contains(t, want, `"label":"1"`)
		assert.Equal(t, want, got)
		assert.Empty(t, log)
	})
	t.Run("are pinned by a checksum", func(t *testing.T) {
		sum, err := host.Program{Path: "streamcode-plugin-covariance"}.Checksum()
		require.NoError(t, err)
		workshop{t}.expect(exitOK, label+"inside.model --plugin streamcode-plugin-covariance@sha256:"+sum)
		_, log := workshop{t}.expect(exitFailed, label+"inside.model --plugin streamcode-plugin-sqrtdensity@sha256:"+sum)
		assert.Contains(t, log, "not the pinned")
		workshop{t}.expect(exitUsage, label+"inside.model --plugin streamcode-plugin-covariance@sha256:abc")
	})
	t.Run("do not go unused in silence", func(t *testing.T) {
		_, log := workshop{t}.expect(exitOK, "train data --preset fast --extractor covariance --out unused.model"+both)
		assert.Contains(t, log, "streamcode-plugin-sqrtdensity was not used")
	})
	t.Run("say how to supply a missing one", func(t *testing.T) {
		_, log := workshop{t}.expect(exitFailed, "train data --extractor ripple --out none.model")
		assert.Contains(t, log, "put streamcode-plugin-ripple in "+host.Folder())
	})
	t.Run("are listed, broken or not", func(t *testing.T) {
		require.NoError(t, os.MkdirAll(host.Folder(), 0o777))
		require.NoError(t, os.Link("streamcode-plugin-covariance", filepath.Join(host.Folder(), "streamcode-plugin-covariance")))
		require.NoError(t, os.WriteFile(filepath.Join(host.Folder(), "streamcode-plugin-broken"), []byte("#!/bin/sh\nexit 7"), 0o777))
		list, log := workshop{t}.expect(exitFailed, "plugin list")
		assert.Regexp(t, `sqrtdensity .* sphere.* built in`, list)
		assert.Contains(t, list, "streamcode-plugin-covariance (only with --plugin)")
		assert.Regexp(t, `streamcode-plugin-broken: .*exit status 7`, log)
	})
	t.Run("are checked", func(t *testing.T) {
		report, _ := workshop{t}.expect(exitOK, "plugin check streamcode-plugin-covariance --plugin-timeout 1m")
		assert.Regexp(t, `ok +determinism`, report)
		report, _ = workshop{t}.expect(exitFailed, "plugin check streamcode-plugin-covariance --settings scales=3")
		assert.Regexp(t, `FAIL +declaration`, report)
	})
	t.Run("are written, and used without --extractor", func(t *testing.T) {
		for _, name := range []string{"Ripple", "covariance", "npy"} {
			workshop{t}.expect(exitUsage, "plugin new "+name)
		}
		workshop{t}.expect(exitOK, "plugin new ripple")
		workshop{t}.expect(exitFailed, "plugin new ripple")
		build := exec.CommandContext(t.Context(), compiler.Path, "build", "-buildvcs=false", "-o", "plugin")
		build.Dir, build.Env = "ripple", environment
		output, err := build.CombinedOutput()
		require.NoError(t, err, "%s", output)
		output, _ = exec.CommandContext(t.Context(), "ripple/plugin").CombinedOutput()
		assert.Contains(t, string(output), "streamcode plugin check ripple/plugin")

		const ripple = " --plugin-timeout 1m --plugin ripple/plugin"
		workshop{t}.expect(exitOK, "train data --preset fast --out ripple.model"+ripple)
		m, err := models.Load("ripple.model")
		require.NoError(t, err)
		require.Len(t, m.Descriptor, 1)
		assert.Equal(t, "ripple", m.Descriptor[0].Name)
		_, log := workshop{t}.expect(exitOK, "eval data --split blocks --method paper"+ripple)
		assert.NotContains(t, log, "was not used")
	})
}
