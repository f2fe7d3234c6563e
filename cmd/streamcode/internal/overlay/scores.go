package overlay

import (
	"fmt"
	"image"
	"image/color"
	"strings"

	"streamcode/internal/plot"
	"streamcode/pipeline"
	"streamcode/plugins"
)

var passed = color.RGBA{40, 200, 100, 255}

// A score tints a pixel from faintScore on, in steps of 1/stepsPerScore up to 2.
const (
	faintScore    = 0.7
	stepsPerScore = 20
)

var scoreTints = func() (tints [2*stepsPerScore + 1]tint) {
	for step := range tints {
		score := float64(step) / stepsPerScore
		tints[step] = newTint(plot.Heat(score), int(90*min(max(score-faintScore, 0)/(1-faintScore), 1)))
	}
	return tints
}()

// drawScores tints what a detector finds suspect, and leaves the rest as it is.
func drawScores(dst *plugins.Image, r *pipeline.Result) {
	stepOf := func(score float32) int { return int(min(score, 2) * stepsPerScore) }
	for y, scores := range r.Scores.Scan(image.Pt(dst.Width, dst.Height)) {
		row := dst.Pix[y*dst.Stride():]
		for x := 0; x < len(scores); x++ {
			if scores[x] <= faintScore {
				continue
			}
			start, step := x, stepOf(scores[x])
			for x+1 < len(scores) && stepOf(scores[x+1]) == step {
				x++
			}
			scoreTints[step].blend(row[3*start:], row[3*start:3*x+3])
		}
	}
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
				fill(dst, image.Rect(start-line, y, start, y+1), light)
				fill(dst, image.Rect(s.End, y, s.End+line, y+1), light)
			}
			start = s.End
		}
		for _, other := range [...]int{max(y-line, 0), min(y+line, dst.Height-1)} {
			differences(spans, p.rows[other], func(l pipeline.Label, start, end int) {
				if l == pipeline.Unknown {
					fill(dst, image.Rect(start, other, end, other+1), light)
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
