package export

import (
	"os"

	"streamcode/models"
	"streamcode/pipeline"
)

// Descriptors writes a .npy file with a row for each block: its points as the
// extractors made them, joined.
type Descriptors struct{ array *array }

// NewDescriptors returns a writer to an empty file, which is complete after Finish.
func NewDescriptors(file *os.File, d models.Descriptor) *Descriptors {
	size, _ := d.Manifold().Dims()
	return &Descriptors{newArray(file, "<f4", d.Samples()*size)}
}

// Write implements pipeline.Sink.
func (w *Descriptors) Write(_ *pipeline.Frame, r *pipeline.Result) error {
	size := w.array.columns[0]
	for i := range visible(r) {
		if err := w.array.add(1, r.Points[i*size:][:size]); err != nil {
			return err
		}
	}
	return nil
}

// Finish completes the file, and leaves it open.
func (w *Descriptors) Finish() error { return w.array.finish() }
