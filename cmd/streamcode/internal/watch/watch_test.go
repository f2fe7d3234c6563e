package watch

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
)

// A file of these tests is a JPEG by its first bytes. It is whole if it ends in
// a full stop, and its frame's Source is then its name and text.
const head = "\xff\xd8\xff"

type textReader struct{ path string }

func (textReader) Close() error { return nil }

func (r textReader) Read(_ context.Context, f *pipeline.Frame) error {
	f.Still, f.Load = true, func(f *pipeline.Frame) error {
		data, err := os.ReadFile(r.path)
		f.Source = filepath.Base(r.path) + " " + strings.TrimPrefix(string(data), head)
		if err == nil && !strings.HasSuffix(f.Source, ".") {
			return io.ErrUnexpectedEOF
		}
		return err
	}
	return nil
}

type watcher struct {
	*testing.T
	*Source
	folder string
}

func start(t *testing.T, folder string) watcher {
	s, err := Open([]string{folder}, Options{
		Open: func(path string) Reader { return textReader{path} },
		Warn: func(_, about string) { t.Error(about) },
	})
	require.NoError(t, err)
	s.arrived.walk() // from now on the kernel announces files
	return watcher{t, s, folder}
}

func (w watcher) put(name, text string) {
	path := filepath.Join(w.folder, name)
	require.NoError(w, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(w, os.WriteFile(path, []byte(head+text), 0o666))
}

func (w watcher) read() *pipeline.Frame {
	var f pipeline.Frame
	require.NoError(w, w.Read(w.Context(), &f))
	return &f
}

// expect labels the next files.
func (w watcher) expect(sources ...string) {
	w.Helper()
	for _, want := range sources {
		f := w.read()
		require.NoError(w, errors.Join(f.Err, w.Write(f, nil)))
		require.Equal(w, want, f.Source)
	}
}

func (w watcher) rename(from, to string) {
	require.NoError(w, os.Rename(filepath.Join(w.folder, from), filepath.Join(w.folder, to)))
}

func TestAFileIsReadOnlyWhenItIsWhole(t *testing.T) {
	t.Parallel()
	w := start(t, t.TempDir())
	defer w.Close()
	open, err := os.Create(filepath.Join(w.folder, "open.jpg"))
	require.NoError(t, err)
	_, err = open.WriteString(head + "Looks whole.")
	require.NoError(t, err)
	w.put("pieces.jpg", "Half")
	w.put("upload.jpg.part", "Whole.")
	w.put(".hidden.jpg", "Whole.")
	require.NoError(t, os.WriteFile(filepath.Join(w.folder, "notes.txt"), []byte("No picture."), 0o666))
	w.put("new/folder/a.jpg", "Found by a walk.")
	w.expect("a.jpg Found by a walk.")

	_, err = open.WriteString(" Now it is.")
	require.NoError(t, errors.Join(err, open.Close()))
	w.expect("open.jpg Looks whole. Now it is.")
	w.put("pieces.jpg", "Half and half.")
	w.expect("pieces.jpg Half and half.")
	w.rename("upload.jpg.part", "upload.jpg")
	w.expect("upload.jpg Whole.")

	w.rename("upload.jpg", "new/filed.jpg")
	w.put("open.jpg", "Another part under the same name.")
	w.expect("open.jpg Another part under the same name.")
}

func TestARestartRepeatsNothingAndMissesNothing(t *testing.T) {
	t.Parallel()
	w := start(t, t.TempDir())
	w.put("a \"b\"\n\xff.jpg", "One.")
	w.expect("a \"b\"\n\xff.jpg One.")
	w.put("b.jpg", "Read, but its record never came out.")
	w.read()
	_, err := Open([]string{w.folder}, Options{})
	require.ErrorContains(t, err, "being watched already")
	w.Close()

	w.put("c.jpg", "Came meanwhile.")
	ledger, err := os.OpenFile(filepath.Join(w.folder, ledgerName), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	_, err = ledger.WriteString(`12 34 "cut sh`)
	require.NoError(t, errors.Join(err, ledger.Close()))
	w = start(t, w.folder)
	defer w.Close()
	w.expect("b.jpg Read, but its record never came out.", "c.jpg Came meanwhile.")
}

func TestADamagedFileIsAnErrorInTheEnd(t *testing.T) {
	t.Parallel()
	w := start(t, t.TempDir())
	defer w.Close()
	w.put("cut.jpg", "Half")
	w.put("later.jpg", "Whole.")
	w.expect("later.jpg Whole.")
	for _, file := range w.arrived.waiting {
		file.changed = file.changed.Add(-unreadable)
	}
	require.ErrorIs(t, w.read().Err, io.ErrUnexpectedEOF)
}

func TestDeletedFilesAreForgotten(t *testing.T) {
	t.Parallel()
	w := start(t, t.TempDir())
	defer w.Close()
	w.put("a.jpg", "One.")
	w.expect("a.jpg One.")
	require.NoError(t, os.Remove(filepath.Join(w.folder, "a.jpg")))
	l := w.arrived.ledgers[0]
	l.lines += spareLines
	w.arrived.walk()
	require.Empty(t, l.done)
	text, err := os.ReadFile(l.path)
	require.NoError(t, err)
	require.Empty(t, text)
}

func TestAFolderThatVanishesIsToldOnceAndFoundAgain(t *testing.T) {
	t.Parallel()
	w := start(t, t.TempDir())
	defer w.Close()
	warnings := 0
	w.arrived.options.Warn = func(string, string) { warnings++ }
	require.NoError(t, os.RemoveAll(w.folder))
	w.arrived.walk()
	w.arrived.walk()
	require.Equal(t, 1, warnings)
	w.put("a.jpg", "Back.")
	w.expect("a.jpg Back.")
}
