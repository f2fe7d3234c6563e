package pipeline

import (
	"image"
	"math"
	"slices"

	"streamcode/internal/scratch"
	"streamcode/internal/segment"
	"streamcode/internal/simd"
	"streamcode/plugins"
)

// A workspace is the memory in which one frame's blocks become a mask.
type workspace struct {
	frame   segment.Frame
	context segment.Context
	prior   segment.Prior

	classes  []int16 // the best class of each block in its context, even if it is Unknown
	features []float32
	voters   []segment.Voter
	surfaces []surface
	specks   []int
	labels   []int16 // of the blocks
	spare    Mask
}

var workspaces scratch.Pool[workspace]

// newWorkspace returns a workspace for img, which goes back to workspaces.
func (l *Labeller) newWorkspace(img *plugins.Image) *workspace {
	w := workspaces.Get()
	w.frame.Reset(segment.Picture{
		Layout: segment.Layout(img.Grid()), Channels: img.Format.Channels(), Pix: img.Pix, Colour: l.model.Descriptor.Colour(),
	})
	return w
}

// fillMask sets r.Mask, if it was asked for or the model's shares come from it.
func (l *Labeller) fillMask(r *Result, f *Frame, w *workspace) {
	r.byCells = l.model.Masks != nil && l.model.Masks.Cells != nil
	switch {
	case r.byCells:
		w.prior.Reset(segment.Layout(r.Grid), simd.NewMatrix(r.Chances, len(r.Classes)))
		w.frame.Refine(r.Mask.resetCells(r.Grid, segment.CellSide), l.model.Masks.Cells, &w.prior)
		w.markUnknown(r)
	case l.masks:
		w.frame.Snap(r.Mask.resetCells(r.Grid, segment.CellSide), w.blockLabels(r, math.MaxInt16), int16(Empty))
	default:
		return
	}
	r.clearEmpty(f)
}

// sharpen halves the side of m's cells.
func (w *workspace) sharpen(m *Mask, slopes []segment.Slope) {
	coarse := w.spare.resetCells(m.Grid, m.Cell)
	copy(coarse.Labels, m.Labels)
	copy(coarse.Leads, m.Leads)
	w.frame.Sharpen(m.resetCells(m.Grid, segment.SharpSide), coarse, slopes)
}

// resetCells is like Reset, for a mask with leads.
func (m *Mask) resetCells(grid plugins.Grid, cell int) segment.Cells {
	m.Reset(grid, cell)
	m.Leads = scratch.Resize(m.Leads, len(m.Labels))
	return segment.Cells{Labels: m.Labels, Leads: m.Leads}
}

// blockLabels returns the label of each block. Those above the highest are lowered to it.
func (w *workspace) blockLabels(r *Result, highest Label) []int16 {
	w.labels = scratch.Resize(w.labels, len(r.Blocks))
	for i, b := range r.Blocks {
		w.labels[i] = int16(min(b.Label, highest))
	}
	return w.labels
}

// markUnknown lays the surfaces of the Unknown blocks over r.Mask.
func (w *workspace) markUnknown(r *Result) {
	if !slices.ContainsFunc(r.Blocks, func(b Block) bool { return b.Label == Unknown }) {
		return
	}
	w.frame.Round(w.spare.resetCells(r.Grid, segment.CellSide), w.blockLabels(r, 0), int16(Empty))
	for i, label := range w.spare.Labels {
		if Label(label) == Unknown {
			r.Mask.Labels[i], r.Mask.Leads[i] = label, w.spare.Leads[i]
		}
	}
}

// clearEmpty labels as Empty the cells of the Empty blocks, and the transparent ones.
func (r *Result) clearEmpty(f *Frame) {
	m := &r.Mask
	for i, b := range r.Blocks {
		if b.Label == Empty {
			segment.Layout(r.Grid).Paint(segment.Cells{Labels: m.Labels, Leads: m.Leads}, i, int16(Empty))
		}
	}
	m.clearTransparent(f.Alpha)
}

// clearTransparent labels as Empty the cells that are transparent at their middle. alpha may be nil.
func (m *Mask) clearTransparent(alpha []uint8) {
	if alpha == nil {
		return
	}
	cols := m.Cols()
	for i := range m.Labels {
		x := min(i%cols*m.Cell+m.Cell/2, m.Grid.Width-1)
		y := min(i/cols*m.Cell+m.Cell/2, m.Grid.Height-1)
		if alpha[y*m.Grid.Width+x] == 0 {
			m.Labels[i] = int16(Empty)
		}
	}
}

// countCells adds the labels of r.Mask to counts, which start at Empty. It gives
// each known block the class that most of its cells have.
func (r *Result) countCells(counts []int) {
	m, cols := &r.Mask, r.Mask.Cols()
	countLabels(counts, m.Labels)
	inBlock := make([]int, len(counts))
	for i := range r.Blocks {
		if r.Blocks[i].Label < 0 {
			continue
		}
		clear(inBlock)
		box := r.Grid.Bounds(i)
		cells := image.Rectangle{box.Min.Div(m.Cell), box.Max.Div(m.Cell)}
		for y := cells.Min.Y; y < cells.Max.Y; y++ {
			countLabels(inBlock, m.Labels[y*cols:][cells.Min.X:cells.Max.X])
		}
		if byClass := inBlock[-Empty:]; slices.Max(byClass) > 0 {
			r.Blocks[i].Label = Label(slices.Index(byClass, slices.Max(byClass)))
		}
	}
}

// countLabels adds labels, which mostly come in runs, to counts that start at Empty.
func countLabels(counts []int, labels []int16) {
	for len(labels) > 0 {
		run := agreeing(labels, labels)
		counts[Label(labels[0])-Empty] += run
		labels = labels[run:]
	}
}
