package train

import (
	"streamcode/classifier"
	"streamcode/internal/scratch"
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
		chances = scratch.Resize(chances, len(scores))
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
