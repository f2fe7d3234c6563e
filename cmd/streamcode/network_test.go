package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/internal/testkit/tinynet"
	"streamcode/models"
	"streamcode/plugins"
	"streamcode/plugins/host"
	"streamcode/train"
)

// rezip returns a model's file with other content for one entry, or without the entry if that is nil.
func (w workshop) rezip(path, name string, content []byte) string {
	archive, err := zip.OpenReader(path)
	require.NoError(w, err)
	defer archive.Close()
	var file bytes.Buffer
	out := zip.NewWriter(&file)
	for _, entry := range archive.File {
		if entry.Name != name {
			require.NoError(w, out.Copy(entry))
		}
	}
	if content != nil {
		entry, err := out.Create(name)
		require.NoError(w, err)
		_, err = entry.Write(content)
		require.NoError(w, err)
	}
	require.NoError(w, out.Close())
	return file.String()
}

// TestNetwork needs ONNX Runtime, which make test installs.
func TestNetwork(t *testing.T) {
	programs, path := t.TempDir(), os.Getenv("PATH")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", programs, "../streamcode-plugin-onnx").CombinedOutput()
	require.NoError(t, err, "%s", out)
	t.Setenv("PATH", programs+":"+path)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	w, network := newWorkshop(t, 0), tinynet.File(tinynet.Options{})
	w.surfaces("train", 3, 3)
	w.surfaces("unseen", 3, 2)
	w.write("a:b.onnx", string(network))
	w.write("gone.onnx", string(network))
	w.expect(exitOK, "train train --network gone.onnx:mean=128;std=128 --preset fast --out net.model")
	require.NoError(t, os.Remove("gone.onnx"))

	t.Run("the model carries it", func(t *testing.T) {
		w := workshop{t}
		archive, err := zip.OpenReader("net.model")
		require.NoError(t, err)
		defer archive.Close()
		carried, err := fs.ReadFile(archive, "network.onnx")
		require.NoError(t, err)
		require.Equal(t, network, carried)
		require.NotContains(t, w.read("net.model"), "gone.onnx")

		require.EqualValues(t, 100, w.evaluate("unseen --model net.model --no-unknown")[0].Accuracy)
		w.expect(exitOK, "tag unseen --model net.model --out tags.csv")
		w.expect(exitOK, "encode unseen --model net.model --out codes.npz --errors errors.npy")
		require.Contains(t, w.search("unseen/kind1/0.png train --model net.model")[0].Source, "kind1")
		w.expect(exitOK, "train unseen --from net.model --out next.model")
		next, err := models.Load("next.model")
		require.NoError(t, err)
		require.Equal(t, models.Network(network), next.Descriptor.Network())
	})

	t.Run("it teaches masks, detectors and splits", func(t *testing.T) {
		w := workshop{t}
		w.scenes("marked", 4)
		w.expect(exitOK, "train marked --network a:b.onnx --preset fast --out masks.model")
		w.expect(exitOK, "label marked/images --model masks.model --masks masks")
		w.surfaces("good", 1, 8)
		w.expect(exitOK, "train good --network a:b.onnx:layers=fine --preset fast --out detector.model")
		verdict, _ := w.expect(exitOK, "label unseen/kind1/0.png --model detector.model --format jsonl")
		require.Contains(t, verdict, `"verdict":"fail"`)
		require.Greater(t, w.evaluate("train --split pictures --method fast --network a:b.onnx")[0].Accuracy, 60.0)
	})

	t.Run("a model with another network is damaged", func(t *testing.T) {
		w := workshop{t}
		for _, other := range [][]byte{nil, tinynet.File(tinynet.Options{Seed: 1})} {
			w.write("other.model", w.rezip("net.model", "network.onnx", other))
			_, log := w.expect(exitFailed, "label unseen --model other.model")
			require.Contains(t, log, "damaged: its network is missing, or is not the one")
		}
	})

	t.Run("a model cannot name a file to read", func(t *testing.T) {
		m, err := models.Load("net.model")
		require.NoError(t, err)
		e := &m.Descriptor[len(m.Descriptor)-1]
		e.Network = tinynet.File(tinynet.Options{External: "a:b.onnx"})
		e.Settings[plugins.NetworkSetting] = plugins.Checksum(e.Network)
		require.NoError(t, m.Save("external.model"))
		_, log := workshop{t}.expect(exitFailed, "label unseen --model external.model")
		require.Contains(t, log, "refers to other files")
	})

	t.Run("what is wrong is named", func(t *testing.T) {
		w := workshop{t}
		w.write("empty.onnx", "")
		for _, c := range []struct {
			status        int
			line, message string
		}{
			{exitFailed, "train train --out x.model --network gone.onnx", "gone.onnx: no such file"},
			{exitFailed, "train train --out x.model --network empty.onnx", "the file is empty"},
			{exitFailed, "train train --out x.model --network net.model", "not an ONNX file"},
			{exitFailed, "train train --out x.model --extractor onnx", "give one with train --network"},
			{exitUsage, "train train --out x.model --network a:b.onnx:mean=1;std", "name=value"},
			{exitUsage, "train train --out x.model --network a:b.onnx --from net.model", "network"},
			{exitUsage, "train train --out a:b.onnx --network a:b.onnx --force", "among the inputs"},
			{exitUsage, "eval train --network a:b.onnx", "needs --split"},
		} {
			_, log := w.expect(c.status, c.line)
			require.Contains(t, log, c.message)
		}

		t.Setenv("STREAMCODE_PLUGIN_ONNX_RUNTIME", "/nowhere/runtime.so")
		_, log := w.expect(exitFailed, "label unseen --model net.model")
		require.Contains(t, log, "/nowhere/runtime.so does not load as ONNX Runtime")
		list, _ := w.expect(exitOK, "plugin list")
		require.Contains(t, list, filepath.Join(programs, "streamcode-plugin-onnx"))
	})

	t.Run("a restarted plugin gets its network again", func(t *testing.T) {
		w := workshop{t}
		script := fmt.Sprintf("#!/bin/sh\necho $$ >pid\nexec '%s/streamcode-plugin-onnx'\n", programs)
		require.NoError(t, os.WriteFile("wrapper", []byte(script), 0o777))
		p, err := host.Start(t.Context(), host.Program{Path: "wrapper"}, host.Options{})
		require.NoError(t, err)
		defer p.Close()
		e, err := (&train.Network{File: network}).Extractor(func(_ string, s plugins.Settings) (plugins.Extractor, error) { return p.New(s) })
		require.NoError(t, err)
		grey := texture.Draw(0, 32, 32, 1)
		img, want, got := grey.In(plugins.BGR, new(plugins.Image)), make([]float32, e.Spec().Size), make([]float32, e.Spec().Size)
		require.NoError(t, e.Extract(want, img))

		require.NoError(t, w.shell("kill -KILL $(<pid)").Run())
		_ = e.Extract(got, img) // which may be blamed for the crash
		require.NoError(t, e.Extract(got, img))
		require.Equal(t, want, got)
	})

	t.Run("the plugin is found beside the program", func(t *testing.T) {
		t.Setenv("PATH", path)
		script := `cp "$STREAMCODE" "$0/streamcode" && "$0/streamcode" label unseen/kind2/0.png --model net.model`
		out, err := workshop{t}.shell(strings.ReplaceAll(script, "$0", programs)).CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Contains(t, string(out), "kind2 100%")
	})
}
