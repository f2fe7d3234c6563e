package pipeline

import (
	"math"
	"slices"

	"streamcode/internal/anomaly"
	"streamcode/internal/scratch"
)

// A Verdict is a detector's answer. It is empty for a model of several classes.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
)

// SetScore makes r a detector's result. Its verdict, label and confidence all follow from the score.
func (r *Result) SetScore(score float64) {
	// The odds of a pass fall tenfold for each 12% of score, about as the share of good pictures above it does.
	const steepness = 20
	r.Score, r.Verdict, r.Label = score, Pass, 0
	r.Confidence = 1 / (1 + math.Pow(score, steepness))
	if score > 1 {
		r.Verdict, r.Label, r.Confidence = Fail, Unknown, 1-r.Confidence
	}
}

// maxDetectorThreshold stands in for NoUnknown, by which scores could not be divided.
const maxDetectorThreshold = 1e12

var scanners scratch.Pool[anomaly.Scanner]

// inspect applies the model's Detector to a frame whose blocks are scored.
func (l *Labeller) inspect(r *Result, f *Frame) {
	scanner := scanners.Get()
	defer scanners.Put(scanner)
	found, width, height := &r.findings, f.Image.Width, f.Image.Height
	learned := &l.model.Detector.Learned
	if l.threshold >= maxDetectorThreshold { // nothing may fail, not even what a user called a defect
		learned = new(learned.WithReviews(nil))
	}
	scanner.Inspect(found, learned, &anomaly.Picture{
		Width: width, Height: height, Pix: f.Image.Pix, Alpha: f.Alpha,
		Novelty: func(block int) float32 { return r.Prediction.Blocks[block].Novelty },
	}, anomaly.Rules{
		Limit:   l.model.Limit(width*height, f.Still, float64(l.threshold)),
		MinArea: l.model.Tolerance.MinPixels() / f.pixelArea(),

		Appearances: l.appearances,
	})

	r.SetScore(float64(found.Score))
	r.Scores = ScoreMap{grid: r.Grid, cell: anomaly.Cell, values: found.Scores}
	for _, region := range found.Regions {
		r.Regions = append(r.Regions, Region{
			Box: region.Box, Area: f.areaInSource(region.Area), Novelty: float64(region.Score), Kind: region.Kind,
			Appearance: region.Appearance,
		})
	}
	r.labelFlawedBlocks()
}

// labelFlawedBlocks makes those blocks Unknown that hold a part of a region, and no others.
func (r *Result) labelFlawedBlocks() {
	cols := r.findings.Scores.Width
	for i := range r.Blocks {
		block := &r.Blocks[i]
		if block.Label == Empty {
			continue
		}
		block.Label = 0
		box := r.Grid.Bounds(i)
		for y := box.Min.Y / anomaly.Cell; y*anomaly.Cell < box.Max.Y && len(r.Regions) > 0; y++ {
			if slices.Contains(r.findings.Flawed[y*cols:][box.Min.X/anomaly.Cell:(box.Max.X+anomaly.Cell-1)/anomaly.Cell], true) {
				block.Label = Unknown
				break
			}
		}
	}
}

// pixelArea returns how many pixels of the source each one of f.Image stands for.
func (f *Frame) pixelArea() float64 {
	shown := f.Shown()
	return float64(shown.Dx()*shown.Dy()) / float64(f.Image.Width*f.Image.Height)
}

func (f *Frame) areaInSource(pixels int) int { return int(math.Ceil(float64(pixels) * f.pixelArea())) }

// maskDefects sets r.Mask to the outlines of a detector's regions.
func (r *Result) maskDefects(f *Frame) {
	mask := &r.Mask
	mask.Reset(r.Grid, r.Scores.cell)
	clear(mask.Labels)
	for i, flawed := range r.findings.Flawed {
		if flawed {
			mask.Labels[i] = int16(Unknown)
		}
	}
	mask.clearTransparent(f.Alpha)
}
