package models

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"streamcode/classifier"
	"streamcode/internal/ndarray"
	"streamcode/riemann"
)

// arrays returns, by name, what the file holds beside the manifest.
// An empty array is left out of it.
func (m *Model) arrays() map[string][]float32 {
	arrays := map[string][]float32{
		"atoms": riemann.Convert[float32](m.Atoms), "radii": m.Novelty.Radii, "block_weights": m.Block.Weights(),
	}
	if c := m.Chart; c != nil {
		arrays["origin"], arrays["projection"] = riemann.Convert[float32](c.Origin), c.Projection
	}
	if f := m.Frame; f != nil {
		arrays["frame_weights"], arrays["exemplars"] = f.Linear.Weights(), f.Exemplars
		arrays["profile_centre"], arrays["profile_scale"] = f.Centre, f.Scale
	}
	return arrays
}

// Fingerprint returns a hash of all that the model's file holds, however that
// is laid out. Others store it, so it must not change between versions.
func (m *Model) Fingerprint() (string, error) {
	hash, arrays := sha256.New(), m.arrays()
	err := json.NewEncoder(hash).Encode(m)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		fmt.Fprintln(hash, name, len(arrays[name]))
		err = errors.Join(err, binary.Write(hash, binary.LittleEndian, arrays[name]))
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

// setArrays is the inverse of arrays.
func (m *Model) setArrays(arrays map[string][]float32) {
	linear := func(weights []float32) *classifier.Linear {
		if weights == nil || len(m.Classes) == 0 {
			return nil
		}
		return classifier.NewLinear(len(m.Classes), weights)
	}
	m.Atoms, m.Novelty.Radii, m.Block = riemann.Convert[float64](arrays["atoms"]), arrays["radii"], linear(arrays["block_weights"])
	if origin := arrays["origin"]; origin != nil {
		m.Chart = &riemann.Chart{Origin: riemann.Convert[float64](origin), Projection: arrays["projection"]}
	}
	if weights := arrays["frame_weights"]; weights != nil {
		m.Frame = &FrameClassifier{arrays["profile_centre"], arrays["profile_scale"], arrays["exemplars"], linear(weights)}
	}
}

// decode makes a model of a file's entries.
func decode(entries map[string][]byte) (*Model, error) {
	m, arrays := new(Model), map[string][]float32{}
	for name, data := range entries {
		var err error
		if name == manifestName {
			err = json.Unmarshal(data, m)
		} else {
			arrays[strings.TrimSuffix(name, ".npy")], err = ndarray.Floats(data)
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
	}
	m.setArrays(arrays)
	if err := m.Validate(); err != nil {
		return nil, err
	}
	// No checksum covers the names, so a damaged one must not pass for a part that is left out.
	known := m.arrays()
	for name := range arrays {
		if known[name] == nil {
			return nil, fmt.Errorf("the array %q belongs to no part of the model", name)
		}
	}
	return m, nil
}
