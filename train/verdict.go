package train

import (
	"cmp"
	"slices"

	"streamcode/classifier"
	"streamcode/models"
)

// scored holds examples' scores and true classes.
type scored struct {
	scores [][]float32
	labels []int
}

func (s *scored) add(scores []float32, label int) {
	s.scores, s.labels = append(s.scores, scores), append(s.labels, label)
}

func (s *scored) join(other scored) {
	s.scores, s.labels = append(s.scores, other.scores...), append(s.labels, other.labels...)
}

// thinned returns an even spread of no more examples than it takes to measure a mean.
func (s scored) thinned(most int) (some scored) {
	for i := 0; i < len(s.labels); i += 1 + len(s.labels)/most {
		some.add(s.scores[i], s.labels[i])
	}
	return some
}

func (s scored) sharpness() float64 {
	some := s.thinned(3000)
	return classifier.FitSharpness(some.scores, some.labels)
}

// merit is the mean calibrated chance that is given to the true class: an
// accuracy that still tells models apart when few examples are wrong.
func (s scored) merit() (merit float64) {
	sharpness := s.thinned(1000).sharpness()
	var chances []float64
	for i, scores := range s.scores {
		chances = slices.Grow(chances[:0], len(scores))[:len(scores)]
		classifier.Probabilities(chances, scores, sharpness)
		merit += chances[s.labels[i]] / float64(len(s.labels))
	}
	return merit
}

func (s scored) confusion(classes int) classifier.Confusion {
	c := classifier.NewConfusion(classes)
	for i, scores := range s.scores {
		class, _ := classifier.Best(scores)
		c[s.labels[i]][class]++
	}
	return c
}

func (t *fit) scoreBlocks(views []view) (s scored) {
	for _, v := range forBlocks(views) {
		for _, x := range t.features[v.from:v.to] {
			s.add(t.model.Block.Scores(nil, x), v.class)
		}
	}
	return s
}

// scoreViews scores each held-out view as a frame.
func (t *fit) scoreViews() (s scored) {
	for _, v := range t.heldOut {
		if v.to-v.from >= models.MinPool {
			scores, _ := t.model.FrameScores(t.pool(v))
			s.add(scores, v.class)
		}
	}
	return s
}

// scorePieces scores each piece as a frame, pooled over those of its views that are given.
func (t *fit) scorePieces(views []view) (s scored) {
	for from, to := 0, 0; from < len(views); from = to {
		for to < len(views) && views[to].piece == views[from].piece {
			to++
		}
		scores, _ := t.model.FrameScores(t.pool(views[from:to]...))
		s.add(scores, views[from].class)
	}
	return s
}

// A verdict is what a model makes of held-out data.
type verdict struct {
	blocks, views            scored // distorted ones too, for calibration
	cleanBlocks, cleanPieces scored // for the report
	sightings                []sighting
}

func (t *fit) judge() *verdict {
	v := &verdict{views: t.scoreViews(), sightings: t.sightings(t.heldOut)}
	var plain []view
	for _, seen := range forBlocks(t.heldOut) {
		blocks := t.scoreBlocks([]view{seen})
		if v.blocks.join(blocks); seen.kind == clean {
			v.cleanBlocks.join(blocks)
			plain = append(plain, seen)
		}
	}
	v.cleanPieces = t.scorePieces(plain)
	return v
}

func merge(verdicts []*verdict) *verdict {
	all := new(verdict)
	for _, v := range verdicts {
		all.blocks.join(v.blocks)
		all.views.join(v.views)
		all.cleanBlocks.join(v.cleanBlocks)
		all.cleanPieces.join(v.cleanPieces)
		all.sightings = append(all.sightings, v.sightings...)
	}
	return all
}

// calibrate sets the model's confidences and thresholds.
func (t *fit) calibrate(v *verdict) {
	m := t.model
	m.BlockSharpness = v.blocks.sharpness()
	m.FrameSharpness = m.BlockSharpness
	if len(v.views.labels) > 0 {
		m.FrameSharpness = v.views.sharpness()
	}
	t.setThresholds(v.sightings)
	t.setSpreads()
	t.confinePartialClasses(v)
}

// report returns nil if there is nothing to say.
func (v *verdict) report(classes []string, cutUp bool) *models.HeldOut {
	if len(v.cleanPieces.labels) == 0 || len(classes) == 1 {
		return nil
	}
	on := "pictures"
	if cutUp {
		on = "parts of pictures"
	}
	return Summarise(on, classes, v.cleanPieces.confusion(len(classes)), v.cleanBlocks.confusion(len(classes)))
}

// Summarise returns a model card's score from the confusions of pictures and of blocks.
func Summarise(on string, classes []string, pictures, blocks classifier.Confusion) *models.HeldOut {
	const worthTelling, most = 5, 5 // per cent of a class, and pairs
	h := &models.HeldOut{On: on, Count: pictures.Total(), Pictures: 100 * pictures.Accuracy(), Blocks: 100 * blocks.Accuracy()}
	for class, name := range classes {
		for other, takenFor := range classes {
			if share := 100 * blocks.Rate(class, other); other != class && share >= worthTelling {
				h.Confusions = append(h.Confusions, models.Confusion{Class: name, TakenFor: takenFor, Share: share})
			}
		}
	}
	slices.SortStableFunc(h.Confusions, func(a, b models.Confusion) int { return cmp.Compare(b.Share, a.Share) })
	h.Confusions = h.Confusions[:min(most, len(h.Confusions))]
	return h
}
