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

// A Matrix is a sink that writes a float32 .npy file with a row for each block.
// The file is complete after Finish.
type Matrix struct {
	pipeline.SinkFunc
	*array
}

// NewDescriptors returns a writer to an empty file. A row holds a block's
// points as the extractors made them, end to end.
func NewDescriptors(file *os.File, d models.Descriptor) *Matrix {
	pointLen, _ := d.Manifold().Dims()
	rowLen := d.Samples() * pointLen
	out := newArray(file, "<f4", rowLen)
	return &Matrix{array: out, SinkFunc: func(_ *pipeline.Frame, r *pipeline.Result) error {
		for i := range visible(r) {
			if err := out.add(1, r.Points[i*rowLen:][:rowLen]); err != nil {
				return err
			}
		}
		return nil
	}}
}

// NewErrors returns a writer to an empty file. A row holds the tangent error of
// a block's code, and its geodesic error. Decoding takes far longer than coding.
func NewErrors(file *os.File, m *models.Model) (*Matrix, error) {
	if m.Codebook.Rule != riemann.Affine || m.Descriptor.Samples() > 1 {
		return nil, errors.New("only a Riemannian code of one point a block can be decoded, and this model has another kind")
	}
	d, out := m.Dictionary(), newArray(file, "<f4", 2)
	pointLen, _ := d.Manifold.Dims()
	return &Matrix{array: out, SinkFunc: func(_ *pipeline.Frame, r *pipeline.Result) error {
		blocks := slices.Collect(visible(r))
		rows := make([][2]float32, len(blocks))
		_ = parallel.For(context.Background(), len(blocks), func(k int) error { // which cannot fail
			x := riemann.Convert[float64](r.Points[blocks[k]*pointLen:][:pointLen])
			code := r.Prediction.Codes.At(blocks[k])
			rows[k] = [2]float32{float32(d.TangentError(x, code)), float32(d.GeodesicError(x, code))}
			return nil
		})
		return out.add(len(rows), rows)
	}}, nil
}
