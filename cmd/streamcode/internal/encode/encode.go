// Package encode manages the output files of the encode command: package export
// fills them, and they appear only once all of them are complete.
package encode

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"streamcode/cmd/streamcode/internal/export"
	"streamcode/internal/scan"
	"streamcode/models"
	"streamcode/pipeline"
)

// Paths name the files to write. Any may be empty.
type Paths struct {
	Codes               string // .npz, or else JSON lines
	Descriptors, Errors string // .npy
}

// An UnfitError says that the model cannot give what a file is to hold.
type UnfitError struct{ error }

// Files is a pipeline.Sink that writes them.
type Files struct {
	pipeline.Sink
	sinks   []pipeline.Sink
	pending []*renameio.PendingFile
	npz     *export.NPZ
}

// Create starts the files for the results of m. The caller closes them.
func Create(paths Paths, m *models.Model, o export.Options) (*Files, error) {
	f := new(Files)
	err := errors.Join(
		f.add(paths.Codes, func(file *os.File) (_ pipeline.Sink, err error) {
			if !strings.EqualFold(filepath.Ext(paths.Codes), ".npz") {
				return export.NewJSONL(file, o), nil
			}
			f.npz, err = export.NewNPZ(file, filepath.Dir(paths.Codes), o)
			return f.npz, err
		}),
		f.add(paths.Descriptors, func(file *os.File) (pipeline.Sink, error) { return export.NewDescriptors(file, m.Descriptor), nil }),
		f.add(paths.Errors, func(file *os.File) (pipeline.Sink, error) {
			sink, err := export.NewErrors(file, m)
			if err != nil {
				return nil, UnfitError{err}
			}
			return sink, nil
		}),
	)
	if err != nil {
		f.Close()
		return nil, err
	}
	f.Sink = pipeline.Serial(f.sinks...)
	return f, nil
}

func (f *Files) add(path string, open func(*os.File) (pipeline.Sink, error)) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return fmt.Errorf("%s: %w", path, scan.Cause(err))
	}
	sink, err := open(file.File)
	f.pending = append(f.pending, file)
	f.sinks = append(f.sinks, sink)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Commit completes the files, and puts them in place.
func (f *Files) Commit() error {
	for _, sink := range f.sinks {
		if array, ok := sink.(interface{ Finish() error }); ok {
			if err := array.Finish(); err != nil {
				return err
			}
		}
	}
	for _, file := range f.pending {
		if err := file.CloseAtomicallyReplace(); err != nil {
			return err
		}
	}
	return nil
}

// Close discards whatever was not committed.
func (f *Files) Close() {
	if f.npz != nil {
		_ = f.npz.Close()
	}
	for _, file := range f.pending {
		_ = file.Cleanup()
	}
}
