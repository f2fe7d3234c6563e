package evaluate

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"sync"
	"time"

	"streamcode/evaluate/internal/roc"
	"streamcode/internal/parallel"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/train/sample"
)

// A Part is a picture on which a detector is scored.
type Part struct {
	Name string
	Kind string // of its defect, or the name under which good parts were filed
	Good bool

	// Load returns the picture, preprocessed already. Its Labels may be nil, or else
	// are 1 on the flaw, 0 elsewhere and sample.NoClass where it is transparent. A
	// flawed part without a marked flaw does not count in the figures by pixel.
	Load func() (sample.Marked, error)
}

const flawLabel = 1

// An Inspection sums a detector up. Shares are in per cent, and are nil where
// the parts that they need are lacking.
type Inspection struct {
	PartAUROC    *float64     `json:"part_auroc"`
	PixelAUROC   *float64     `json:"pixel_auroc"`
	PRO          *float64     `json:"pro"`
	Caught       *float64     `json:"caught"`
	FalseRejects *float64     `json:"false_rejects"`
	Named        *float64     `json:"named,omitempty"` // of the caught parts, those whose worst region has the right kind
	Kinds        []KindReport `json:"kinds"`

	outcomes []outcome
	curve    roc.Curve
}

// A KindReport counts the parts of one kind.
type KindReport struct {
	Kind   string  `json:"kind"`
	Good   bool    `json:"good"`
	Parts  int     `json:"parts"`
	Failed int     `json:"failed"`
	Share  float64 `json:"share"` // that failed
}

// An outcome is what a detector said of a part.
type outcome struct {
	Part
	score   float64
	verdict pipeline.Verdict // empty if the part was skipped
	named   string           // the kind of its worst region
}

func (o *outcome) wrong() bool { return o.Good == (o.verdict == pipeline.Fail) }

// Inspect scores the detector l on all cores. A part that cannot be read or
// labelled goes to skipped, one at a time.
func Inspect(ctx context.Context, l *pipeline.Labeller, parts []Part, skipped func(name string, err error)) (*Report, error) {
	start, outcomes := time.Now(), make([]outcome, len(parts))
	var mu sync.Mutex
	pixels, score := new(roc.Pixels), newScore([]string{l.Model().Classes[0], models.Unknown})
	err := parallel.For(ctx, len(parts), func(i int) error {
		marked, r, err := inspectPart(l, parts[i])
		own := new(roc.Pixels)
		if err == nil {
			outcomes[i] = outcome{Part: parts[i], score: r.Score, verdict: r.Verdict}
			if len(r.Regions) > 0 {
				outcomes[i].named = r.Regions[0].Kind
			}
			countPixels(own, &marked, r, parts[i].Good)
		}
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			pixels.Join(own)
			countAnswers(score, r, parts[i].Good)
		} else if ctx.Err() == nil {
			skipped(parts[i].Name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	outcomes = slices.DeleteFunc(outcomes, func(o outcome) bool { return o.verdict == "" })
	if len(outcomes) == 0 {
		return nil, errors.New("no picture could be scored")
	}
	const proUpTo = 0.3
	in := sumUp(outcomes)
	in.PixelAUROC, in.PRO = areaOf(pixels.Curve(), 1), areaOf(pixels.PerRegionCurve(), proUpTo)
	report := NewReport(cmp.Or(l.Model().Preset, "model"), score, time.Since(start))
	report.Inspection = in
	return report, nil
}

func inspectPart(l *pipeline.Labeller, part Part) (sample.Marked, *pipeline.Result, error) {
	marked, err := part.Load()
	if err != nil {
		return marked, nil, err
	}
	f := &pipeline.Frame{Image: marked.Image, Still: true, Preprocessed: true}
	if slices.Contains(marked.Labels, sample.NoClass) {
		f.Alpha = make([]uint8, len(marked.Labels))
		for i, label := range marked.Labels {
			if label != sample.NoClass {
				f.Alpha[i] = math.MaxUint8
			}
		}
	}
	r := new(pipeline.Result)
	return marked, r, l.Process(r, f)
}

// countAnswers counts a part as Measure does.
func countAnswers(score *Score, r *pipeline.Result, good bool) {
	row := count(!good)
	score.Pictures[row][column(r.Label, 1)]++
	for _, block := range r.Blocks {
		if block.Label != pipeline.Empty {
			score.Blocks[row][column(block.Label, 1)]++
		}
	}
}

func countPixels(pixels *roc.Pixels, marked *sample.Marked, r *pipeline.Result, good bool) {
	if !good && !slices.Contains(marked.Labels, flawLabel) {
		return
	}
	width, height := marked.Image.Width, marked.Image.Height
	sizes := make([]int32, width*height)
	if !good {
		sizes = roc.FlawSizes(marked.Picture(flawLabel).Mask, width)
	}
	for y, scores := range r.Scores.Scan(image.Pt(width, height)) {
		pixels.Add(scores, sizes[y*width:])
	}
}

// sumUp returns the figures by part.
func sumUp(outcomes []outcome) *Inspection {
	in := &Inspection{outcomes: outcomes}
	var good, flawed []float64
	var rejected, caught, named, rightlyNamed int
	for _, o := range outcomes {
		k := slices.IndexFunc(in.Kinds, func(k KindReport) bool { return k.Kind == o.Kind })
		if k < 0 {
			k = len(in.Kinds)
			in.Kinds = append(in.Kinds, KindReport{Kind: o.Kind, Good: o.Good})
		}
		kind, failed := &in.Kinds[k], o.verdict == pipeline.Fail
		kind.Parts++
		kind.Failed += count(failed)
		kind.Share = *shareOf(kind.Failed, kind.Parts)
		if o.Good {
			good = append(good, o.score)
			rejected += count(failed)
			continue
		}
		flawed = append(flawed, o.score)
		caught += count(failed)
		named += count(o.named != "")
		rightlyNamed += count(o.named == o.Kind)
	}
	in.curve = roc.OfScores(good, flawed)
	in.PartAUROC, in.Named = areaOf(in.curve, 1), shareOf(rightlyNamed, named)
	in.Caught, in.FalseRejects = shareOf(caught, len(flawed)), shareOf(rejected, len(good))
	return in
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func shareOf(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(percent(float64(part) / float64(whole)))
}

func areaOf(c roc.Curve, upTo float64) *float64 {
	if c == nil {
		return nil
	}
	return new(percent(c.Area(upTo)))
}
