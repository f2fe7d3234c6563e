package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"

	"streamcode/cmd/streamcode/internal/stream"
	"streamcode/internal/output"
	"streamcode/models"
)

// guard returns the rule for the outputs of a command that reads these sources and files.
func (a *app) guard(inputs ...string) *output.Guard {
	if slices.Contains(inputs, stream.Stdin) {
		inputs = append(slices.Clip(inputs), "/dev/stdin") // which may be a file
	}
	return &output.Guard{Force: a.force, Inputs: inputs}
}

// checkOutput refuses, before any work is done, a path that a flag must not write to. It allows an empty one.
func checkOutput(g *output.Guard, kind *output.Kind, path string) error {
	if path == "" {
		return nil
	}
	if err := g.Check(kind, path); err != nil {
		return usageError{err}
	}
	return nil
}

// checkReportName allows an empty path.
func checkReportName(path string) error {
	if ext := extension(path); path != "" && ext != ".html" && ext != ".htm" {
		return usagef("--report ends in .html, and %q does not", path)
	}
	return nil
}

func writePNG(g *output.Guard, kind *output.Kind, path string, img image.Image) error {
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img); err != nil {
		return err
	}
	return g.WriteFile(kind, path, file.Bytes())
}

// saveModel is Model.Save under a command's own guard.
func saveModel(g *output.Guard, m *models.Model, path string) error {
	if err := m.Validate(); err != nil {
		return fmt.Errorf("the model is not valid: %w", err)
	}
	file, err := m.MarshalBinary()
	if err != nil {
		return err
	}
	return g.WriteFile(output.Model, path, file)
}
