package models

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"streamcode/classifier"
)

// A part is one learned stage of a model. Its settings go to the manifest as
// JSON, and its long lists of numbers to arrays. To add one, give Model a field
// and list it in Model.parts.
type part interface {
	// store adds the part's arrays to a, and restore takes them back.
	store(a arrays)
	restore(a arrays, m *Model)
	// validate reports the first way in which the part does not fit m.
	validate(m *Model) error
}

// arrays holds, by name, what a file has beside its manifest.
type arrays map[string][]float32

// linear returns the named weights as a classifier of m's classes, or nil.
func (a arrays) linear(name string, m *Model) *classifier.Linear {
	if a[name] == nil || len(m.Classes) == 0 {
		return nil
	}
	return classifier.NewLinear(m.Outputs(), a[name])
}

func (m *Model) arrays() arrays {
	all := arrays{}
	for _, p := range m.parts() {
		p.store(all)
	}
	return all
}

// restore completes a model that holds only its manifest.
func (m *Model) restore(stored arrays) error {
	for _, p := range m.parts() {
		p.restore(stored, m)
	}
	if err := m.Validate(); err != nil {
		return err
	}
	// No checksum covers the names, so a damaged one must not pass for an array that is left out.
	known := m.arrays()
	for name := range stored {
		if known[name] == nil {
			return fmt.Errorf("the array %q belongs to no part of the model", name)
		}
	}
	return nil
}

// Fingerprint returns a hash of all that the model's file holds. Others store
// it, so that of a given file must not change between releases.
func (m *Model) Fingerprint() (string, error) {
	if m.version1Fingerprint != "" {
		return m.version1Fingerprint, nil
	}
	manifest, err := json.Marshal(m)
	return fingerprint(manifest, m.arrays()), err
}

func fingerprint(manifest []byte, all arrays) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s\n", manifest)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintln(hash, name, len(all[name]))
		_ = binary.Write(hash, binary.LittleEndian, all[name]) // a hash takes any numbers
	}
	return hex.EncodeToString(hash.Sum(nil))
}
