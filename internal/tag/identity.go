package tag

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"streamcode/models"
)

// An identity is what runs must share to share an output. Paths are bytes
// because JSON strings hold only UTF-8.
type identity struct {
	Model    string `json:"model"`
	Settings string `json:"settings"`
	Shard    string `json:"shard"`
	Folder   []byte `json:"folder"` // absolute
	Prefix   []byte `json:"prefix"` // of every source
}

func identify(o Options) (identity, error) {
	model, errModel := fingerprint(o.Model)
	folder, errFolder := filepath.Abs(resolve(o.Folder))
	return identity{model, o.Settings, o.Shard.String(), []byte(folder), []byte(prefix(o.Folder))}, errors.Join(errModel, errFolder)
}

// fingerprint hashes what a model's file holds, without the cost of compressing it.
func fingerprint(m *models.Model) (string, error) {
	arrays := []any{m.Atoms, m.Novelty.Radii, m.Block.Weights()}
	if m.Frame != nil {
		arrays = append(arrays, m.Frame.Weights())
	}
	if m.Chart != nil {
		arrays = append(arrays, m.Chart.Origin, m.Chart.Projection)
	}
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode(m)
	for _, array := range arrays {
		err = errors.Join(err, binary.Write(hash, binary.LittleEndian, array))
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

// conflict says what the output of id holds that a run of next must not add to.
func (id identity) conflict(next identity) string {
	switch {
	case id.Model != next.Model:
		return "the results of another model"
	case id.Settings != next.Settings:
		return fmt.Sprintf("results with other settings (%s)", id.Settings)
	case id.Shard != next.Shard:
		return fmt.Sprintf("shard %s, not %s", id.Shard, next.Shard)
	case !id.sameFolder(next):
		return fmt.Sprintf("the results of another folder (%s)", id.Folder)
	}
	return ""
}

// sameFolder also accepts a folder that has moved, if it is still called the same.
func (id identity) sameFolder(next identity) bool {
	was, err := os.Stat(string(id.Folder))
	if err != nil {
		return bytes.Equal(id.Prefix, next.Prefix)
	}
	is, err := os.Stat(string(next.Folder))
	return err == nil && os.SameFile(was, is)
}
