// Package maskfile writes the mask of each frame as a PNG, into a folder that
// training can read.
package maskfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"path/filepath"
	"slices"

	"streamcode/cmd/streamcode/internal/framefile"
	"streamcode/internal/output"
	"streamcode/internal/quote"
	"streamcode/internal/scan"
	"streamcode/pipeline"
)

// A Folder is a pipeline.Sink that saves masks. Encoding one takes less time than
// handing it to another goroutine would.
type Folder struct {
	*framefile.Namer

	guard   *output.Guard
	encoder *Encoder
	refused func(path string, err error)
	made    string // the last folder
	file    []byte
}

// Open writes the classes.txt of a folder of masks. inputs are the sources as the
// user gave them. A file that may not be replaced goes to refused, and the run goes on.
func Open(g *output.Guard, dir string, inputs, classes []string, refused func(path string, err error)) (*Folder, error) {
	if err := g.CheckFolder(output.Mask, dir); err != nil {
		return nil, err
	}
	var lines []byte
	for _, name := range classes {
		lines = append(lines, quote.Printable(name)+"\n"...)
	}
	list := filepath.Join(dir, "classes.txt")
	if err := g.MakeFolder(output.ClassList, list); err != nil {
		return nil, err
	}
	if err := g.WriteFile(output.ClassList, list, lines); err != nil {
		return nil, err
	}
	return &Folder{Namer: framefile.NewNamer(dir, ".png", inputs), guard: g, encoder: NewEncoder(classes), refused: refused}, nil
}

// Write implements pipeline.Sink.
func (d *Folder) Write(f *pipeline.Frame, r *pipeline.Result) error {
	if f.Err != nil {
		return nil
	}
	d.file = d.encoder.Append(d.file[:0], f, r)
	return d.save(d.Path(f), f.Source)
}

func (d *Folder) save(path, source string) error {
	if folder := filepath.Dir(path); folder != d.made {
		if err := d.guard.MakeFolder(output.Mask, path); err != nil {
			return err
		}
		d.made = folder
	}
	err := d.guard.WriteFile(output.Mask, path, d.file)
	if output.ConcernsOneFile(err) {
		d.refused(source, err)
		return nil
	}
	return err
}

// afterHeader is where the chunk after IHDR starts in any PNG.
const afterHeader = 33

// versionChunk is a private chunk that says what a mask was made from.
func versionChunk(version uint64) []byte {
	return appendChunk(nil, "stID", func(b []byte) []byte { return binary.BigEndian.AppendUint64(b, version) })
}

// WriteVersion saves a mask with a number that stands for its picture and model,
// so that a later run can tell whether it is current.
func (d *Folder) WriteVersion(path string, version uint64, f *pipeline.Frame, r *pipeline.Result) error {
	d.file = slices.Insert(d.encoder.Append(d.file[:0], f, r), afterHeader, versionChunk(version)...)
	return d.save(path, f.Source)
}

// Current reports whether a mask has that version, or has been corrected and is
// to stay. It is safe for concurrent use.
func (d *Folder) Current(path string, version uint64) bool {
	file, err := scan.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	chunk := versionChunk(version)
	head := make([]byte, afterHeader+len(chunk))
	if _, err := io.ReadFull(file, head); err != nil {
		return false
	}
	return bytes.HasSuffix(head, chunk) || !d.guard.Force && !output.Mask.Wrote(path)
}
