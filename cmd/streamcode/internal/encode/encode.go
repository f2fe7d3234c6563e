// Package encode manages the output files of the encode command: package export
// fills them, and they appear only once all of them are complete.
package encode

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"streamcode/cmd/streamcode/internal/export"
	"streamcode/internal/output"
	"streamcode/models"
	"streamcode/pipeline"
)

// Paths name the files to write. Any may be empty.
type Paths struct {
	Codes               string // .npz, or else JSON lines
	Descriptors, Errors string // .npy
}

// Files is a pipeline.Sink that writes them.
type Files struct {
	pipeline.Sink
	guard   *output.Guard
	sinks   []pipeline.Sink
	pending []*output.File
	npz     *export.NPZ
}

// Create starts the files for the results of m. The caller closes them.
func Create(g *output.Guard, paths Paths, m *models.Model, o export.Options) (*Files, error) {
	f := &Files{guard: g}
	err := errors.Join(
		f.add(output.Codes, paths.Codes, func(file *os.File) (_ pipeline.Sink, err error) {
			if !strings.EqualFold(filepath.Ext(paths.Codes), ".npz") {
				return export.NewJSONL(file, o), nil
			}
			f.npz, err = export.NewNPZ(file, filepath.Dir(paths.Codes), o)
			return f.npz, err
		}),
		f.add(output.Array, paths.Descriptors, func(file *os.File) (pipeline.Sink, error) {
			return export.NewDescriptors(file, m.Descriptor), nil
		}),
		f.add(output.Array, paths.Errors, func(file *os.File) (pipeline.Sink, error) {
			return export.NewErrors(file, m)
		}),
	)
	if err != nil {
		f.Close()
		return nil, err
	}
	f.Sink = pipeline.Serial(f.sinks...)
	return f, nil
}

func (f *Files) add(kind *output.Kind, path string, open func(*os.File) (pipeline.Sink, error)) error {
	if path == "" {
		return nil
	}
	file, err := f.guard.Create(kind, path)
	if err != nil {
		return err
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
		if err := file.Commit(); err != nil {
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
		file.Discard()
	}
}
