package pipeline

import (
	"image"
	"iter"
	"slices"

	"streamcode/internal/plane"
	"streamcode/plugins"
)

// A ScoreMap holds a detector's score for each spot of a frame's Image.
type ScoreMap struct {
	grid   plugins.Grid
	cell   int // pixels a side; the last cells may jut out of the frame
	values plane.Plane
}

// Empty reports whether there are no scores, as for a model of several classes.
func (m *ScoreMap) Empty() bool { return m.cell == 0 }

// Clone returns a copy of m that outlasts its Result.
func (m *ScoreMap) Clone() ScoreMap {
	clone := *m
	clone.values.Pix = slices.Clone(m.values.Pix)
	return clone
}

// Peak returns the highest score within a box of the frame's Image, or 0 if the box lies outside it.
func (m *ScoreMap) Peak(box image.Rectangle) float64 {
	box = box.Intersect(image.Rect(0, 0, m.grid.Width, m.grid.Height))
	if box.Empty() {
		return 0
	}
	var peak float32
	for y := box.Min.Y / m.cell; y*m.cell < box.Max.Y; y++ {
		peak = max(peak, slices.Max(m.values.Row(y)[box.Min.X/m.cell:(box.Max.X-1)/m.cell+1]))
	}
	return float64(peak)
}

// Scan yields the rows of m stretched to a size, from the top. Each is valid until the next.
func (m *ScoreMap) Scan(size image.Point) iter.Seq2[int, []float32] {
	return func(yield func(int, []float32) bool) {
		var work plane.Workspace
		width := size.X * m.values.Width * m.cell / m.grid.Width
		height := size.Y * m.values.Height * m.cell / m.grid.Height
		for y, row := range work.Enlarged(&m.values, width, height) {
			if y == size.Y || !yield(y, row[:size.X]) {
				return
			}
		}
	}
}

// SourceScores is r.Scores.Scan at the size of f's source. What a crop has left out scores 0.
func (r *Result) SourceScores(f *Frame) iter.Seq2[int, []float32] {
	return func(yield func(int, []float32) bool) {
		shown, size := f.Shown(), f.SourceSize()
		row := make([]float32, size.X)
		blank := func(from, to int) bool {
			clear(row)
			for y := from; y < to; y++ {
				if !yield(y, row) {
					return false
				}
			}
			return true
		}
		if !blank(0, shown.Min.Y) {
			return
		}
		for y, scores := range r.Scores.Scan(shown.Size()) {
			copy(row[shown.Min.X:], scores)
			if !yield(shown.Min.Y+y, row) {
				return
			}
		}
		blank(shown.Max.Y, size.Y)
	}
}
