package models

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/google/renameio/v2"
	"gonum.org/v1/gonum/mat"

	"streamcode/classifier"
	"streamcode/riemann"
)

const (
	// Version is the newest version of the file format that this package reads, and the one it writes.
	Version = 1
	// MaxBytes is the limit on a model file's size, packed or unpacked.
	MaxBytes = 512 << 20

	format       = "streamcode-model"
	manifestName = "streamcode.json" // the first entry, by which a cut file is still recognised
)

// The reasons why a file does not open as a model.
var (
	ErrForeign = errors.New("this is not a streamcode model")
	ErrDamaged = errors.New("the model file is damaged")
	ErrNewer   = errors.New("the model was written by a newer streamcode")
)

// header is the part of the manifest that is the same in every version.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Save writes m to a file, atomically.
func (m *Model) Save(path string) error {
	data, err := m.MarshalBinary()
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666)
}

// MarshalBinary returns m's file. The same model always gives the same bytes.
func (m *Model) MarshalBinary() ([]byte, error) {
	if err := m.Validate(); err != nil {
		return nil, fmt.Errorf("the model is not valid: %w", err)
	}
	manifest, err := json.MarshalIndent(struct {
		header
		*Model
	}{header{format, Version}, m}, "", "  ")
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	entry, err := archive.Create(manifestName)
	if err == nil {
		_, err = entry.Write(manifest)
	}
	add := func(name string, columns int, values []float64) {
		if err == nil && len(values) > 0 {
			if entry, err = archive.Create(name + ".npy"); err == nil {
				err = npy.Write(entry, mat.NewDense(len(values)/columns, columns, values))
			}
		}
	}
	size, dim := m.Descriptor.Manifold().Dims()
	add("atoms", size, m.Atoms)
	add("radii", 1, riemann.Convert[float64](m.Novelty.Radii))
	add("block_weights", len(m.Classes), riemann.Convert[float64](m.Block.Weights()))
	if m.Frame != nil {
		add("frame_weights", len(m.Classes), riemann.Convert[float64](m.Frame.Weights()))
	}
	if m.Chart != nil {
		add("origin", size, m.Chart.Origin)
		add("projection", dim, riemann.Convert[float64](m.Chart.Projection))
	}
	err = errors.Join(err, archive.Close())
	return file.Bytes(), err
}

// Load reads a model file.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	m, err := Read(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Read reads a model file of the given size. An error about its content wraps
// ErrForeign, ErrDamaged or ErrNewer.
func Read(file io.ReaderAt, size int64) (*Model, error) {
	const nameOffset = 30 // in a zip's first entry
	start := make([]byte, nameOffset+len(manifestName))
	_, _ = file.ReadAt(start, 0) // a short file just does not match
	archive, err := zip.NewReader(file, size)
	var entries map[string][]byte
	if err == nil {
		entries, err = unpack(archive)
	}
	if err != nil {
		if errors.Is(err, ErrForeign) || archive == nil {
			if !bytes.HasSuffix(start, []byte(manifestName)) {
				return nil, ErrForeign
			}
			err = errors.New("it is cut short, or its index is broken")
		}
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}

	var h header
	switch err := json.Unmarshal(entries[manifestName], &h); {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	case h.Format != format || h.Version < 1:
		return nil, ErrForeign
	case h.Version > Version:
		return nil, fmt.Errorf("%w: its format is version %d and this one reads up to %d, so upgrade", ErrNewer, h.Version, Version)
	}
	m, err := decode(entries)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return m, nil
}

// unpack reads every entry of a model's archive, which verifies their checksums.
func unpack(archive *zip.Reader) (map[string][]byte, error) {
	if _, err := fs.Stat(archive, manifestName); err != nil {
		return nil, ErrForeign
	}
	var total uint64
	for _, f := range archive.File {
		if total += min(f.UncompressedSize64, MaxBytes+1); total > MaxBytes {
			return nil, fmt.Errorf("it unpacks to more than the limit of %d MB", MaxBytes>>20)
		}
	}
	entries := map[string][]byte{}
	for _, f := range archive.File {
		data, err := fs.ReadFile(archive, f.Name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		entries[f.Name] = data
	}
	return entries, nil
}

func decode(entries map[string][]byte) (*Model, error) {
	m := new(Model)
	if err := json.Unmarshal(entries[manifestName], m); err != nil {
		return nil, err
	}
	arrays := map[string][]float64{}
	for entry, data := range entries {
		if entry == manifestName {
			continue
		}
		name := strings.TrimSuffix(entry, ".npy")
		if !slices.Contains([]string{"atoms", "radii", "block_weights", "frame_weights", "origin", "projection"}, name) {
			return nil, fmt.Errorf("it has an entry %q that no model has", entry)
		}
		var err error
		if arrays[name], err = decodeArray(data); err != nil {
			return nil, fmt.Errorf("%s: %w", entry, err)
		}
	}
	linear := func(weights []float64) *classifier.Linear {
		if weights == nil || len(m.Classes) == 0 {
			return nil
		}
		return classifier.NewLinear(len(m.Classes), riemann.Convert[float32](weights))
	}
	m.Atoms, m.Novelty.Radii = arrays["atoms"], riemann.Convert[float32](arrays["radii"])
	m.Block, m.Frame = linear(arrays["block_weights"]), linear(arrays["frame_weights"])
	if origin := arrays["origin"]; origin != nil {
		m.Chart = &riemann.Chart{Origin: origin}
		if projection := arrays["projection"]; projection != nil {
			m.Chart.Projection = riemann.Convert[float32](projection)
		}
	}
	return m, m.Validate()
}

func decodeArray(data []byte) (values []float64, err error) {
	defer func() {
		if recover() != nil { // npy panics on some malformed headers
			err = npy.ErrInvalidNumPyFormat
		}
	}()
	r, err := npy.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	shape := r.Header.Descr.Shape
	if len(shape) != 2 || r.Header.Descr.Fortran || min(shape[0], shape[1]) < 1 || shape[0] > len(data)/8/shape[1] {
		return nil, fmt.Errorf("its shape %v does not fit its size", shape)
	}
	err = r.Read(&values)
	return values, err
}
