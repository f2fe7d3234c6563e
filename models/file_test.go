package models

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/classifier"
	"streamcode/plugins"
	"streamcode/riemann"
)

func smallFile(t testing.TB) []byte {
	m := &Model{
		Classes: []string{"a", "b"}, Card: Card{Pictures: []int{1, 1}},
		Descriptor: NewDescriptor(plugins.Spec{Name: "x", Version: "1", Pixels: plugins.Grey, Manifold: plugins.SPD, Size: 1, Points: 1}),
		Codebook:   Codebook{Lambda: 1, Nearest: 2, Atoms: []float64{1, 2}, Chart: &riemann.Chart{Origin: []float64{1}, Projection: []float32{2}}},
		Block:      BlockClassifier{SeesChart: true, Sharpness: 1, Linear: classifier.NewLinear(2, make([]float32, 8))},
		Novelty:    Novelty{[]float32{1, 1}, 1, Tail{1, 1}, Tail{1, 1}, 0.3, 2},
		Frame:      FrameRule{Sharpness: 1},
		Kernel:     &KernelClassifier{[]float32{0, 0}, []float32{1, 1}, []float32{1, 0}, classifier.NewLinear(2, make([]float32, 8))},
	}
	file, err := m.MarshalBinary()
	require.NoError(t, err)
	return file
}

func read(file []byte) (*Model, error) { return Read(bytes.NewReader(file), int64(len(file))) }

// rewrite returns the file with one entry changed, and right checksums.
func rewrite(t testing.TB, file []byte, name string, change func([]byte) []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range archive.File {
		data, err := fs.ReadFile(archive, f.Name)
		require.NoError(t, err)
		if f.Name == name {
			data = change(data)
		}
		entry, err := w.Create(f.Name)
		require.NoError(t, err)
		_, err = entry.Write(data)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.Bytes()
}

// A changed fingerprint would make tag refuse to resume. Those of version 1 are tested with its files.
func TestTheFingerprintFollowsTheContent(t *testing.T) {
	fingerprint := func(m *Model, err error) string {
		require.NoError(t, err)
		text, err := m.Fingerprint()
		require.NoError(t, err)
		return text
	}
	first, second := fingerprint(read(smallFile(t))), fingerprint(read(smallFile(t)))
	assert.Equal(t, first, second)
	m, err := Embedded()
	assert.NotEqual(t, fingerprint(m, err), fingerprint(m.WithThreshold(2), err))
}

func TestTheEmbeddedModelSurvivesSavingAndIsCredited(t *testing.T) {
	m, err := Embedded()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "copy.model")
	require.NoError(t, m.Save(path))
	again, err := Load(path)
	require.NoError(t, err)
	assert.Equal(t, m, again)
	assert.Len(t, m.Classes, 13)
	assert.Contains(t, m.String(), "Pixar")
	assert.Contains(t, m.String(), "ambientCG")
}

func TestErrorsSayWhatKindOfFileItIs(t *testing.T) {
	file := smallFile(t)
	edited := func(old, replacement string) []byte {
		return rewrite(t, file, manifestName, func(data []byte) []byte {
			require.Contains(t, string(data), old)
			return []byte(strings.Replace(string(data), old, replacement, 1))
		})
	}
	for want, files := range map[error][][]byte{
		ErrForeign: {nil, []byte("\x89PNG and so on"), bytes.ReplaceAll(file, []byte(manifestName), []byte("other.json.....")), edited(format, "other")},
		ErrNewer:   {edited(`"version": 2`, `"version": 3`)},
		ErrDamaged: {
			file[:len(file)/2], edited(`"size": 1`, `"size": 2`), edited(`"b"`, `"unknown"`), edited(`"nearest": 2`, `"nearest": -2`),
			rewrite(t, file, "atoms.npy", func(data []byte) []byte { return data[:len(data)-4] }),
		},
	} {
		for i, data := range files {
			_, err := read(data)
			assert.ErrorIs(t, err, want, "file %d", i)
		}
	}
}

func TestNoFlippedBitGivesAnotherModel(t *testing.T) {
	file := smallFile(t)
	want, err := read(file)
	require.NoError(t, err)
	for i := range file {
		damaged := slices.Clone(file)
		damaged[i] ^= 1 << (i % 8)
		if got, err := read(damaged); err == nil {
			require.Equal(t, want, got, "byte %d", i)
		}
	}
}

func FuzzEntry(f *testing.F) {
	file := smallFile(f)
	for _, name := range []string{manifestName, "atoms.npy", "projection.npy", "frame_weights.npy"} {
		rewrite(f, file, name, func(data []byte) []byte { f.Add(name, data); return data })
	}
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		if m, err := read(rewrite(t, file, name, func([]byte) []byte { return data })); err == nil {
			_, err = riemann.NewCoder(m.Dictionary(), m.Coding())
			require.NoError(t, err)
			require.NotEmpty(t, m.String())
		}
	})
}

func BenchmarkFile(b *testing.B) {
	m, err := Embedded()
	require.NoError(b, err)
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			_, err := Embedded()
			require.NoError(b, err)
		}
	})
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			_, err := m.MarshalBinary()
			require.NoError(b, err)
		}
	})
}
