package overlay

import (
	"image"
	"math"

	"streamcode/internal/plot"
	"streamcode/internal/simd"
	"streamcode/pipeline"
	"streamcode/plugins"
)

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

// drawNovelty tints each block, for a model that has no finer scores.
func drawNovelty(dst *plugins.Image, r *pipeline.Result) {
	for i, b := range r.Blocks {
		novelty := float64(b.Novelty)
		t := simd.NewTint(plot.Heat(novelty), int(50+80*min(max(novelty, 0), 1)))
		if b.Label == pipeline.Empty {
			t = hidden
		}
		tintBox(dst, cell(r.Grid, i), t)
	}
}

// cell returns the pixels of block i that no earlier block covers.
func cell(g plugins.Grid, i int) image.Rectangle {
	corner := image.Pt(i%g.Cols(), i/g.Cols()).Mul(plugins.BlockSize)
	return image.Rectangle{Min: corner, Max: g.Bounds(i).Max}
}
