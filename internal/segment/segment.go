// Package segment turns what is known of a picture's blocks into a mask of 4×4 cells.
//
// It works in two steps, and each has a learned way and one that needs no training:
//
//   - Blocks are judged with their neighbours: by a net that sees each block's
//     features at three widths of blur ([Context]), or by the neighbours' votes ([Layout.Vote]).
//   - Cells are labelled from their colour and texture: by a net that also sees
//     the blocks' chances ([Frame.Refine]), or by their likeness to the surfaces
//     around them in the same picture ([Frame.Snap]).
package segment

import (
	"streamcode/internal/scratch"
	"streamcode/internal/simd"
)

// A Frame is the working memory for the cells of one picture at a time. The
// zero value is ready for Reset.
type Frame struct {
	picture  Picture
	measured bool
	measures cellMeasures
	snapper  snapper

	spread               [2]spreadRow
	units, scores, leads []float32
	leaders              []int32
}

// Reset starts on a picture.
func (f *Frame) Reset(p Picture) { f.picture, f.measured = p, false }

// cells returns the picture's measures, which are taken when first needed.
func (f *Frame) cells() *cellMeasures {
	if !f.measured {
		f.measures.measure(f.picture, nil)
		f.measured = true
	}
	return &f.measures
}

// Cells holds something for each cell of a picture, row by row.
type Cells struct {
	Labels []int16
	Leads  []float32 // by how much each label outscores the next, in log odds
}

// resize returns a matrix with any content, in the given memory.
func resize(memory *[]float32, rows, cols int) simd.Matrix {
	*memory = scratch.Resize(*memory, rows*cols)
	return simd.NewMatrix(*memory, cols)
}

// padded rounds n up to whole vectors.
func padded(n int) int { return simd.Groups(n) * simd.Lanes }
