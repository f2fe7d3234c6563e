package export

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"unicode/utf8"

	"streamcode/internal/ndarray"
	"streamcode/internal/quote"
	"streamcode/pipeline"
)

// NPZ writes rows as a matrix for scipy.sparse.load_npz. In the same file,
// numpy.load finds each row's source (an index into sources), frame, time and box.
type NPZ struct {
	gatherer
	out     io.Writer
	arrays  map[string]*array
	sources map[string]int32
}

// NewNPZ returns a writer to out, which gets nothing until Finish. Till then the
// arrays wait in nameless files in the folder spool. The caller closes the writer.
func NewNPZ(out io.Writer, spool string, o Options) (*NPZ, error) {
	w := &NPZ{newGatherer(o), out, map[string]*array{}, map[string]int32{}}
	for _, a := range []struct {
		name, dtype string
		columns     []int
	}{
		{"data", "<f4", nil}, {"indices", "<i4", nil}, {"indptr", "<i8", nil},
		{"source", "<i4", nil}, {"frame", "<i8", nil}, {"time", "<f8", nil}, {"box", "<i4", []int{4}},
	} {
		file, err := os.CreateTemp(spool, ".streamcode")
		if err == nil {
			w.arrays[a.name] = newArray(file, a.dtype, a.columns...)
			err = os.Remove(file.Name())
		}
		if err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	return w, w.arrays["indptr"].add(1, int64(0))
}

// Write implements pipeline.Sink.
func (w *NPZ) Write(f *pipeline.Frame, r *pipeline.Result) error {
	if r == nil {
		return nil
	}
	name := quote.Printable(f.Source)
	if _, known := w.sources[name]; !known {
		w.sources[name] = int32(len(w.sources))
	}
	data, indices, indptr, box := w.arrays["data"], w.arrays["indices"], w.arrays["indptr"], w.arrays["box"]
	rows := 0
	for row := range w.rows(f, r) {
		rows++
		n := len(row.atoms)
		if err := cmp.Or(data.add(n, row.weights), indices.add(n, row.atoms), indptr.add(1, int64(data.rows)), box.add(1, row.box[:])); err != nil {
			return err
		}
	}
	return cmp.Or(
		w.arrays["source"].add(rows, slices.Repeat([]int32{w.sources[name]}, rows)),
		w.arrays["frame"].add(rows, slices.Repeat([]int64{int64(f.Index)}, rows)),
		w.arrays["time"].add(rows, slices.Repeat([]float64{f.Time.Seconds()}, rows)))
}

// Finish writes the file. It is not compressed, as weights hardly shrink.
func (w *NPZ) Finish() error {
	archive := zip.NewWriter(w.out)
	add := func(name string, content io.Reader) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
		if err == nil {
			_, err = io.Copy(entry, content)
		}
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(w.arrays)) {
		a := w.arrays[name]
		if err := a.Finish(); err != nil {
			return err
		}
		if err := cmp.Or(add(name, a.file), a.file.Truncate(0)); err != nil {
			return err
		}
	}
	shape, err := binary.Append(ndarray.Header("<i8", 2), binary.LittleEndian, []int64{int64(w.arrays["box"].rows), int64(w.Atoms)})
	return cmp.Or(err,
		add("shape", bytes.NewReader(shape)),
		add("format", bytes.NewReader(append(ndarray.Header("|S3"), "csr"...))),
		add("sources", bytes.NewReader(w.sourceNames())),
		archive.Close())
}

// sourceNames returns a .npy file of strings, which NumPy pads to one length in UTF-32.
func (w *NPZ) sourceNames() []byte {
	width := 1
	for name := range w.sources {
		width = max(width, utf8.RuneCountInString(name))
	}
	file := append(ndarray.Header(fmt.Sprint("<U", width), len(w.sources)), make([]byte, 4*width*len(w.sources))...)
	for name, i := range w.sources {
		for k, letter := range []rune(name) {
			binary.LittleEndian.PutUint32(file[ndarray.HeaderLen+4*(int(i)*width+k):], uint32(letter))
		}
	}
	return file
}

// Close releases the spooled arrays, and leaves out open.
func (w *NPZ) Close() (err error) {
	for _, a := range w.arrays {
		err = errors.Join(err, a.file.Close())
	}
	return err
}
