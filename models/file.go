package models

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"streamcode/internal/ndarray"
	"streamcode/internal/output"
)

const (
	// Version is the newest version of the file format that this package reads, and the one it writes.
	Version = 2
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

// Save writes m to a file, atomically. It replaces a model, and refuses to replace anything else.
func (m *Model) Save(path string) error {
	if err := m.Validate(); err != nil {
		return fmt.Errorf("the model is not valid: %w", err)
	}
	data, err := m.MarshalBinary()
	if err != nil {
		return err
	}
	return new(output.Guard).WriteFile(output.Model, path, data)
}

// MarshalBinary returns m's file. The same model always gives the same bytes.
func (m *Model) MarshalBinary() ([]byte, error) {
	manifest, err := json.MarshalIndent(struct {
		header
		*Model
	}{header{format, Version}, m}, "", "  ")
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name string, data []byte) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name}) // not compressed, to load quickly
		if err == nil {
			_, err = entry.Write(data)
		}
		return err
	}
	err = add(manifestName, manifest)
	if network := m.Descriptor.Network(); network != nil {
		err = errors.Join(err, add(networkName, network))
	}
	all := m.arrays()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if values := all[name]; len(values) > 0 {
			data, _ := binary.Append(ndarray.Header("<f4", len(values)), binary.LittleEndian, values) // float32 cannot fail
			err = errors.Join(err, add(name+".npy", data))
		}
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
	archive, err := zip.NewReader(file, size)
	if err == nil {
		_, err = fs.Stat(archive, manifestName)
	}
	if err != nil {
		if !startsAsModel(file) {
			return nil, ErrForeign
		}
		return nil, fmt.Errorf("%w: it is cut short, or its index is broken", ErrDamaged)
	}
	entries, err := unpack(archive)
	if err != nil {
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
	m, err := decode(entries, h.Version)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return m, nil
}

// startsAsModel reports whether a file is a zip whose first entry is the manifest, however it ends.
func startsAsModel(file io.ReaderAt) bool {
	const nameOffset = 30 // in a zip's first entry
	start := make([]byte, nameOffset+len(manifestName))
	_, _ = file.ReadAt(start, 0) // a short file just does not match
	return bytes.HasSuffix(start, []byte(manifestName))
}

// decode makes a model of the entries of a file of some version.
func decode(entries map[string][]byte, version int) (m *Model, err error) {
	manifest, network, stored := entries[manifestName], entries[networkName], arrays{}
	delete(entries, manifestName)
	delete(entries, networkName)
	for name, data := range entries {
		if stored[strings.TrimSuffix(name, ".npy")], err = ndarray.Floats(data); err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
		delete(entries, name) // which frees its memory
	}
	if version == 1 {
		m, err = fromVersion1(manifest, stored)
	} else {
		m = new(Model)
		err = json.Unmarshal(manifest, m)
	}
	if err == nil {
		err = m.Descriptor.restoreNetwork(network)
	}
	if err != nil {
		return nil, err
	}
	return m, m.restore(stored)
}

// unpack reads every entry of a model's archive, which verifies their checksums.
func unpack(archive *zip.Reader) (map[string][]byte, error) {
	var total uint64
	for _, f := range archive.File {
		total += min(f.UncompressedSize64, MaxBytes+1)
		if total > MaxBytes {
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
