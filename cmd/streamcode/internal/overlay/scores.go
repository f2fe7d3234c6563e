package overlay

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"

	"streamcode/internal/plot"
	"streamcode/internal/simd"
	"streamcode/pipeline"
	"streamcode/plugins"
)

var passed = color.RGBA{40, 200, 100, 255}

// Scores above faintScore tint their pixels, in steps up to topScore.
const (
	faintScore, topScore = 0.7, 2
	stepsPerScore        = 20
)

var scoreTints = func() (tints [topScore*stepsPerScore + 1]simd.Tint) {
	for step := range tints {
		score := float64(step) / stepsPerScore
		tints[step] = simd.NewTint(plot.Heat(score), int(90*min(max(score-faintScore, 0)/(1-faintScore), 1)))
	}
	return tints
}()

// drawScores tints what a detector finds suspect, and leaves the rest as it is.
func drawScores(dst *plugins.Image, r *pipeline.Result) {
	if r.Score <= faintScore {
		return
	}
	for y, scores := range r.Scores.Scan(bounds(dst).Size()) {
		row := dst.Pix[y*dst.Stride():]
		for x := 0; x < len(scores); {
			step, low, high := stepOf(scores[x])
			end := x + 1
			for end < len(scores) && scores[end] >= low && scores[end] < high {
				end++
			}
			if step > 0 {
				scoreTints[step].Apply(row[3*x:], row[3*x:3*end])
			}
			x = end
		}
	}
}

// stepOf returns the index of a score's tint, or 0 for none, and the range of the scores that share it.
func stepOf(score float32) (step int, low, high float32) {
	switch {
	case score >= topScore:
		return topScore * stepsPerScore, topScore, math.MaxFloat32
	case score >= faintScore:
		step = int(score * stepsPerScore)
		return step, float32(step) / stepsPerScore, float32(step+1) / stepsPerScore
	}
	return 0, -math.MaxFloat32, faintScore
}

// drawOutlines traces the outside of each defect in r.Mask, so that the defect itself stays in view.
func (p *Painter) drawOutlines(dst *plugins.Image, r *pipeline.Result, line int) {
	if len(r.Regions) == 0 || len(r.Mask.Labels) == 0 {
		return
	}
	p.scanMask(r, dst.Grid())
	for y, spans := range p.rows {
		start := 0
		for _, s := range spans {
			if s.Label == pipeline.Unknown {
				row := dst.Pix[y*dst.Stride():]
				setPixels(row, max(start-line, 0), start, light)
				setPixels(row, s.End, min(s.End+line, dst.Width), light)
			}
			start = s.End
		}
		for _, other := range [...]int{max(y-line, 0), min(y+line, dst.Height-1)} {
			differences(spans, p.rows[other], func(l pipeline.Label, start, end int) {
				if l == pipeline.Unknown {
					setPixels(dst.Pix[other*dst.Stride():], start, end, light)
				}
			})
		}
	}
}

// drawVerdict fills the first cell of the legend with PASS or FAIL, and the score.
func (l *legend) drawVerdict(strip *plugins.Image, r *pipeline.Result) {
	word, background, ink := "PASS", passed, dark
	if r.Verdict == pipeline.Fail {
		word, background, ink = "FAIL", alarm, light
	}
	box := l.box(0)
	fill(strip, box, background)
	at := box.Min.Add(image.Pt(l.pen.Size/2, 0))
	// The characters are drawn one by one, so that a changing score makes no new stencils.
	for _, piece := range append([]string{word + "  "}, strings.Split(fmt.Sprintf("%.2f", min(r.Score, 999)), "")...) {
		stencil := l.stencil(text{piece, box.Dx()})
		stamp(strip, stencil, at, ink)
		at.X += stencil.Rect.Dx()
	}
}
