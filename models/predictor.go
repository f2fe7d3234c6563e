package models

import (
	"errors"
	"math"
	"slices"

	"streamcode/classifier"
	"streamcode/internal/scratch"
	"streamcode/riemann"
)

// A Block is what a model makes of the points of one block.
type Block struct {
	// Predictor.Encode sets these.
	Features classifier.Vector // what the block classifier sees
	Tangents []float32         // of its points at the chart's origin, if the model has a KernelClassifier
	Nearest  []int32           // the nearest atom to each of its points
	Gaps     []float32         // the distance to that atom

	// Model.Score sets these.
	Scores  []float32 // of every class
	Class   int       // that has the highest score
	Margin  float32   // by which it leads
	Novelty float32

	outputs []float32 // Scores, and then that of Unknown if the model has a Rejection
}

// A Prediction holds what a model makes of some blocks. The zero value is ready
// for use, and a Predictor reuses its memory.
type Prediction struct {
	Blocks []Block
	Codes  riemann.Codes // one for each block
}

// A Predictor applies a model to points. It is safe for concurrent use.
type Predictor struct {
	model         *Model
	coder         *riemann.Coder
	samples       int     // points a block
	chartFeatures []int32 // the numbers of the features that are chart coordinates
}

// NewPredictor prepares to apply m, whose codebook must not change afterwards.
func NewPredictor(m *Model) (*Predictor, error) {
	coder, err := riemann.NewCoder(m.Dictionary(), m.Coding())
	if err != nil {
		return nil, err
	}
	p := &Predictor{model: m, coder: coder, samples: m.Descriptor.Samples()}
	for i := range int32(m.chartFeatures()) {
		p.chartFeatures = append(p.chartFeatures, i)
	}
	return p, nil
}

// Predict codes and scores the blocks whose points lie end to end in points.
func (p *Predictor) Predict(dst *Prediction, points []float32) {
	p.Encode(dst, points)
	for i := range dst.Blocks {
		p.model.Score(&dst.Blocks[i])
	}
}

// Encode is the first half of Predict. It needs only the model's codebook, so
// training calls it before there is a classifier.
func (p *Predictor) Encode(dst *Prediction, points []float32) {
	codes := &dst.Codes
	codes.Reset()
	p.coder.Encode(codes, points)
	n := codes.Len()
	dst.Blocks = scratch.Resize(dst.Blocks, n)
	if n == 0 {
		return
	}
	tangents, coordinates := len(codes.Tangents)/n, len(codes.Coordinates)/n // of a block
	for i := range dst.Blocks {
		b := &dst.Blocks[i]
		b.Tangents = nthPart(codes.Tangents, i, tangents)
		b.Nearest, b.Gaps = nthPart(codes.Nearest, i, p.samples), nthPart(codes.Gaps, i, p.samples)
		p.setFeatures(&b.Features, nthPart(codes.Coordinates, i, coordinates), codes.At(i))
	}
}

// nthPart returns the ith part of s, in parts of the given length.
func nthPart[T any](s []T, i, length int) []T { return s[i*length : (i+1)*length] }

// setFeatures sets x to the mean of a block's chart coordinates, followed by its code.
func (p *Predictor) setFeatures(x *classifier.Vector, coordinates []float32, code riemann.Code) {
	dim := len(p.chartFeatures)
	x.Features = append(slices.Grow(x.Features[:0], dim+len(code.Atoms)), p.chartFeatures...)
	for _, atom := range code.Atoms {
		x.Features = append(x.Features, int32(dim)+atom)
	}

	x.Values = append(slices.Grow(x.Values[:0], len(x.Features)), coordinates[:dim]...)
	if p.samples > 1 {
		for i := dim; i < p.samples*dim; i++ {
			x.Values[i%dim] += coordinates[i]
		}
		for i := range x.Values {
			x.Values[i] /= float32(p.samples)
		}
	}
	x.Values = append(x.Values, code.Weights...)
}

// Score is the second half of Predictor.Predict: it completes a coded block.
func (m *Model) Score(b *Block) {
	b.outputs = m.Block.Linear.Scores(b.outputs, b.Features)
	b.Scores = b.outputs[:len(m.Classes)]
	b.Class, b.Margin = classifier.Best(b.Scores)
	b.Novelty = m.Novelty.OfBlock(b)
}

// ErrUncodable says that a block's points were not on their manifold, or too large to work with.
var ErrUncodable = errors.New("a block's descriptor cannot be coded: it is not on its manifold, or its numbers are too large")

func (b *Block) uncodable() bool { return !(b.Novelty < math.MaxFloat32) }
