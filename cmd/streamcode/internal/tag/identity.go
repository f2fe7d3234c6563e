package tag

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
	model, errModel := o.Model.Fingerprint()
	folder, errFolder := filepath.Abs(resolve(o.Folder))
	return identity{model, o.Settings, o.Shard.String(), []byte(folder), []byte(prefix(o.Folder))}, errors.Join(errModel, errFolder)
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
