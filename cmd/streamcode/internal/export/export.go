// Package export writes sparse codes and descriptors in forms that NumPy, SciPy
// and JSON readers load. Its writers are pipeline sinks whose memory does not
// grow with the number of frames. Failed frames and transparent blocks get no row.
// Package encode puts their files in place for the encode command.
package export

import (
	"image"
	"iter"
	"slices"

	"streamcode/pipeline"
)

// Options say what a row of codes is.
type Options struct {
	Atoms int  // in the dictionary of the model that makes the results
	Pool  bool // one row a frame, the mean of its blocks' codes
}

// A row is a sparse code with its place in a frame.
type row struct {
	box     [4]int32 // x, y, width and height in the source's pixels
	atoms   []int32  // ascending
	weights []float32
}

// A gatherer makes rows of results, and reuses its memory.
type gatherer struct {
	Options
	sums []float64 // by atom; zero between rows
	row  row
}

func newGatherer(o Options) gatherer {
	return gatherer{Options: o, sums: make([]float64, o.Atoms)}
}

// rows yields a frame's rows, each valid until the next.
func (g *gatherer) rows(f *pipeline.Frame, r *pipeline.Result) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		count := 0
		for i := range visible(r) {
			if count == 0 || !g.Pool {
				g.row.atoms = g.row.atoms[:0]
			}
			g.add(r, i)
			count++
			if !g.Pool && !yield(g.finish(f, r.Grid.Bounds(i), 1)) {
				return
			}
		}
		if g.Pool && count > 0 {
			yield(g.finish(f, image.Rect(0, 0, r.Grid.Width, r.Grid.Height), count))
		}
	}
}

// add adds a block's code to the row. Several of its samples may use one atom.
func (g *gatherer) add(r *pipeline.Result, block int) {
	code := r.Prediction.Codes.At(block)
	for k, atom := range code.Atoms {
		if g.sums[atom] == 0 {
			g.row.atoms = append(g.row.atoms, atom)
		}
		g.sums[atom] += float64(code.Weights[k])
	}
}

// finish completes the row as the mean of the blocks that were added.
func (g *gatherer) finish(f *pipeline.Frame, box image.Rectangle, blocks int) *row {
	slices.Sort(g.row.atoms)
	g.row.atoms, g.row.weights = slices.Compact(g.row.atoms), g.row.weights[:0]
	for _, atom := range g.row.atoms {
		g.row.weights = append(g.row.weights, float32(g.sums[atom]/float64(blocks)))
		g.sums[atom] = 0
	}
	box = f.InSource(box)
	g.row.box = [4]int32{int32(box.Min.X), int32(box.Min.Y), int32(box.Dx()), int32(box.Dy())}
	return &g.row
}

// visible yields the blocks that get a row. A failed frame's r is nil.
func visible(r *pipeline.Result) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; r != nil && i < len(r.Blocks); i++ {
			if r.Blocks[i].Label != pipeline.Empty && !yield(i) {
				return
			}
		}
	}
}
