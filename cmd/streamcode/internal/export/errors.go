package export

import (
	"context"
	"errors"
	"os"
	"slices"

	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/riemann"
)

// Errors writes a .npy file with a row for each block: the tangent error of its
// code, and the geodesic one. Decoding takes far longer than coding.
type Errors struct {
	array      *array
	dictionary riemann.Dictionary
}

// NewErrors returns a writer to an empty file, which is complete after Finish.
func NewErrors(file *os.File, m *models.Model) (*Errors, error) {
	if m.Rule != riemann.Affine || m.Descriptor.Samples() > 1 {
		return nil, errors.New("only a Riemannian code of one point a block can be decoded, and this model has another kind")
	}
	return &Errors{newArray(file, "<f4", 2), m.Dictionary()}, nil
}

// Write implements pipeline.Sink.
func (w *Errors) Write(_ *pipeline.Frame, r *pipeline.Result) error {
	d, blocks := w.dictionary, slices.Collect(visible(r))
	size, _ := d.Manifold.Dims()
	rows := make([]float32, 2*len(blocks))
	_ = parallel.For(context.Background(), len(blocks), func(k int) error { // which cannot fail
		x, code := riemann.Convert[float64](r.Points[blocks[k]*size:][:size]), r.Codes.At(blocks[k])
		rows[2*k], rows[2*k+1] = float32(d.TangentError(x, code)), float32(d.GeodesicError(x, code))
		return nil
	})
	return w.array.add(len(blocks), rows)
}

// Finish completes the file, and leaves it open.
func (w *Errors) Finish() error { return w.array.finish() }
