package serve

import (
	"image"

	"streamcode/pipeline"
)

// runs is a picture of small numbers, as pairs of a number and how many pixels in a row have it.
type runs struct {
	Width  int   `json:"width"`
	Height int   `json:"height"`
	Runs   []int `json:"runs"`
}

func (r *runs) add(value, length int) {
	if last := len(r.Runs) - 2; last >= 0 && r.Runs[last] == value {
		r.Runs[last+1] += length
	} else {
		r.Runs = append(r.Runs, value, length)
	}
}

// reset empties r, and keeps its memory.
func (r *runs) reset(size image.Point) { *r = runs{Width: size.X, Height: size.Y, Runs: r.Runs[:0]} }

// setMask sets r to a mask's labels, at the size whose longer side is given.
func (r *runs) setMask(m *pipeline.Mask, side int) {
	longer := max(m.Grid.Width, m.Grid.Height)
	size := image.Pt(max(m.Grid.Width*side/longer, 1), max(m.Grid.Height*side/longer, 1))
	r.reset(size)
	for _, spans := range m.Scan(size) {
		start := 0
		for _, span := range spans {
			r.add(int(span.Label), span.End-start)
			start = span.End
		}
	}
}

// heatLevels is the level of a score at the limit. Level 0 is for the scores of a quiet surface.
const heatLevels = 10

// setHeat sets r to the levels of a detector's scores.
func (r *runs) setHeat(result *pipeline.Result) {
	const cell, quiet = 4, 0.7
	size := image.Pt(result.Grid.Width+cell-1, result.Grid.Height+cell-1).Div(cell)
	r.reset(size)
	for _, row := range result.Scores.Scan(size) {
		for _, score := range row {
			level := 0
			if score > quiet {
				level = int(min(float64(score-quiet)/(1-quiet), 1) * heatLevels)
			}
			r.add(level, 1)
		}
	}
}
