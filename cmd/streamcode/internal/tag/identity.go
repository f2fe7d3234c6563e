package tag

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"streamcode/internal/scan"
	"streamcode/models"
)

// An identity is what runs must share to share an output. Paths are bytes
// because JSON strings hold only UTF-8.
type identity struct {
	Model    string `json:"model"`
	Embedded bool   `json:"embedded,omitempty"` // Model is that of the embedded model
	Verdicts bool   `json:"verdicts,omitempty"` // the rows have a detector's verdict, which the first release did not give
	Settings string `json:"settings"`
	Shard    string `json:"shard"`
	Folder   []byte `json:"folder"` // absolute
	Prefix   []byte `json:"prefix"` // of every source
}

func identify(o Options) (identity, error) {
	model, errModel := o.Model.Fingerprint()
	folder, errFolder := filepath.Abs(resolve(o.Folder))
	id := identity{
		Model: model, Embedded: o.Embedded, Settings: o.Settings, Shard: o.Shard.String(),
		Verdicts: models.IsDetector(o.Model.Classes),
		Folder:   []byte(folder), Prefix: []byte(scan.Prefix(o.Folder)),
	}
	return id, errors.Join(errModel, errFolder)
}

// firstEmbedded is the fingerprint of the first release's embedded model. That release did not record Embedded.
const firstEmbedded = "af1cb3be091c3a564159c2a4a4ba514497a7c6653924d4bdfb461a4752fdeb6a"

// outdatedBy reports whether next is the same job after an upgrade that changed the embedded
// model, or gave verdicts to a model of one class.
func (id identity) outdatedBy(next identity) bool {
	if next.Verdicts && !id.Verdicts && id.conflict(next) == "" {
		return true
	}
	wasEmbedded := id.Embedded || id.Model == firstEmbedded
	return wasEmbedded && next.Embedded && id.Model != next.Model && id.Shard == next.Shard && id.sameFolder(next)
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
