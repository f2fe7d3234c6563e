// Package scorefile writes a detector's score for each pixel of a frame as a NumPy array.
package scorefile

import (
	"bufio"
	"encoding/binary"
	"math"

	"streamcode/cmd/streamcode/internal/framefile"
	"streamcode/internal/ndarray"
	"streamcode/internal/output"
	"streamcode/pipeline"
)

// A Folder is a pipeline.Sink that saves maps of scores.
type Folder struct {
	*framefile.Namer

	guard   *output.Guard
	refused func(path string, err error)
	buffer  *bufio.Writer
	row     []byte
}

// Open checks a folder for maps. inputs are the sources as the user gave them.
// A file that may not be replaced goes to refused, and the run goes on.
func Open(g *output.Guard, dir string, inputs []string, refused func(path string, err error)) (*Folder, error) {
	const bufferSize = 256 << 10
	d := &Folder{Namer: framefile.NewNamer(dir, ".npy", inputs), guard: g, refused: refused, buffer: bufio.NewWriterSize(nil, bufferSize)}
	return d, g.CheckFolder(output.Scores, dir)
}

// Write implements pipeline.Sink.
func (d *Folder) Write(f *pipeline.Frame, r *pipeline.Result) error {
	if f.Err != nil {
		return nil
	}
	err := d.save(d.Path(f), f, r)
	if output.ConcernsOneFile(err) {
		d.refused(f.Source, err)
		return nil
	}
	return err
}

func (d *Folder) save(path string, f *pipeline.Frame, r *pipeline.Result) error {
	if err := d.guard.MakeFolder(output.Scores, path); err != nil {
		return err
	}
	file, err := d.guard.Create(output.Scores, path)
	if err != nil {
		return err
	}
	defer file.Discard()
	size := f.SourceSize()
	d.buffer.Reset(file)
	_, _ = d.buffer.Write(ndarray.Header("<f4", size.Y, size.X)) // Flush reports the first error
	for _, scores := range r.SourceScores(f) {
		_, _ = d.buffer.Write(d.bytesOf(scores))
	}
	if err := d.buffer.Flush(); err != nil {
		return err
	}
	return file.Commit()
}

// bytesOf encodes a row, several times as fast as binary.Append. The result is valid until the next call.
func (d *Folder) bytesOf(scores []float32) []byte {
	row := d.row[:0]
	for _, score := range scores {
		row = binary.LittleEndian.AppendUint32(row, math.Float32bits(score))
	}
	d.row = row
	return row
}
