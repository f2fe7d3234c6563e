package train

import (
	"context"
	"slices"

	"streamcode/classifier"
	"streamcode/models"
)

// settings are what training picks from the data.
type settings struct {
	perClass  int     // atoms
	blockCost float64 // of the block classifier
	frameCost float64 // of the frame classifier; 0 if the block classifier does as well
}

// The costs to choose from, rising.
var (
	blockCosts = []float64{3, 30, 300, 3000}
	frameCosts = []float64{1, 10, 100, 1000}
)

// tune picks the costs that do best on the held-out views, leaves the model
// trained with them, and returns its merit.
func (t *fit) tune(ctx context.Context, s *settings) (merit float64, err error) {
	m := t.model
	s.blockCost, merit, err = climb(ctx, t.blockProblem(), blockCosts, func(l *classifier.Linear) { m.Block = l }, func() float64 { return t.judge().blockMerit() })
	if c := K("fcost", 0); c > 0 {
		frameCosts = []float64{c}
	}
	frames, unscale := t.frameProblem()
	if err != nil || !coversAll(frames) {
		return merit, err
	}
	pooledMerit := t.judge().viewMerit()
	cost, frameMerit, err := climb(ctx, frames, frameCosts, func(l *classifier.Linear) { m.Frame = unscale(l) }, func() float64 { return t.judgeFrames().viewMerit() })
	if frameMerit > pooledMerit+K("fmargin", 0) {
		s.frameCost = cost
	} else {
		m.Frame = nil
	}
	if K("v", 0) > 0 {
		println("perclass", s.perClass, "cost", int(s.blockCost), "merit", int(merit*1e4), "pooled", int(pooledMerit*1e4), "frame", int(cost), int(frameMerit*1e4))
	}
	return merit + max(pooledMerit, frameMerit), err
}

// climb trains with rising costs for as long as that raises the merit, and ends
// by using the best classifier.
func climb(ctx context.Context, p classifier.Problem, costs []float64, use func(*classifier.Linear), merit func() float64) (cost, best float64, err error) {
	trainer := classifier.NewTrainer(p)
	var last *classifier.Linear
	for _, next := range costs {
		l, err := trainer.Train(ctx, next)
		if err != nil {
			return 0, 0, err
		}
		use(l)
		m := merit()
		if last != nil && m < best {
			use(last)
			break
		}
		cost, best, last = next, m, l
	}
	return cost, best, nil
}

func coversAll(p classifier.Problem) bool {
	return p.Classes > 1 && len(slices.Compact(slices.Sorted(slices.Values(p.Labels)))) == p.Classes
}

// classify trains the model's classifiers with given costs.
func (t *fit) classify(ctx context.Context, s settings) (err error) {
	if t.model.Block, err = classifier.Train(ctx, t.blockProblem(), s.blockCost); err != nil || s.frameCost == 0 {
		return err
	}
	frames, unscale := t.frameProblem()
	if !coversAll(frames) {
		return nil
	}
	l, err := classifier.Train(ctx, frames, s.frameCost)
	if err == nil {
		t.model.Frame = unscale(l)
	}
	return err
}

// scored holds examples' scores and true classes.
type scored struct {
	scores [][]float32
	labels []int
}

func (s *scored) add(scores []float32, label int) {
	s.scores, s.labels = append(s.scores, scores), append(s.labels, label)
}

// A verdict is what a model makes of held-out data.
type verdict struct {
	classes       int
	blocks, views scored // distorted ones too
	cleanBlocks   scored
	pieces        scored // pooled over their clean views
	sightings     []sighting
}

func (t *fit) judgeFrames() *verdict {
	v, layout := &verdict{classes: len(t.pictures)}, t.model.Layout()
	var plain []view
	for i, seen := range t.heldOut {
		if pool := t.pool(layout, seen); pool.Len() >= models.MinPool && seen.kind != rescaled {
			scores, _ := t.model.FrameScores(pool)
			v.views.add(scores, seen.class)
		}
		if seen.kind == clean {
			plain = append(plain, seen)
		}
		if last := i == len(t.heldOut)-1 || t.heldOut[i+1].piece != seen.piece; last && len(plain) > 0 {
			scores, _ := t.model.FrameScores(t.pool(layout, plain...))
			v.pieces.add(scores, seen.class)
			plain = plain[:0]
		}
	}
	return v
}

func (t *fit) judge() *verdict {
	v := t.judgeFrames()
	v.sightings = t.sightings(t.heldOut)
	for _, seen := range forBlocks(t.heldOut) {
		for _, x := range t.features[seen.from:seen.to] {
			scores := t.model.Block.Scores(nil, x)
			v.blocks.add(scores, seen.class)
			if seen.kind == clean {
				v.cleanBlocks.add(scores, seen.class)
			}
		}
	}
	return v
}

func (v *verdict) blockMerit() float64 { return v.blocks.merit(v.classes) }
func (v *verdict) viewMerit() float64  { return v.views.merit(v.classes) }

// merit is the mean calibrated chance that is given to the true class: an
// accuracy that still tells models apart when few examples are wrong.
func (s *scored) merit(classes int) (merit float64) {
	const most = 2000
	var some scored
	for i := 0; i < len(s.labels); i += 1 + len(s.labels)/most {
		some.add(s.scores[i], s.labels[i])
	}
	sharpness, chances := classifier.FitSharpness(some.scores, some.labels), make([]float64, classes)
	for i, scores := range s.scores {
		classifier.Probabilities(chances, scores, sharpness)
		merit += chances[s.labels[i]] / float64(len(s.labels))
	}
	return merit
}
