package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"streamcode/classifier"
	"streamcode/internal/linalg"
	"streamcode/internal/scratch"
	"streamcode/models"
	"streamcode/train/sample"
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

// meanMargins returns by how much each class's examples outscore their best rival,
// once offsets are added to the scores. present is 1 for a class with examples, or else 0.
func (s scored) meanMargins(offsets []float32) (margins, present []float64) {
	margins, present = make([]float64, len(offsets)), make([]float64, len(offsets))
	for i, scores := range s.scores {
		own, rival := s.labels[i], float32(-math.MaxFloat32)
		for class, score := range scores {
			if class != own {
				rival = max(rival, score+offsets[class])
			}
		}
		margins[own] += float64(scores[own] + offsets[own] - rival)
		present[own]++
	}
	for class, count := range present {
		margins[class] /= max(count, 1)
		present[class] = min(count, 1)
	}
	return margins, present
}

// balancedLoss returns the sum over the classes of their calibrated
// cross-entropy, once offsets are added to the scores.
func (s scored) balancedLoss(offsets []float32) (loss float64) {
	var moved scored
	counts := make([]float64, len(offsets))
	for i, scores := range s.scores {
		moved.add(slices.Clone(scores), s.labels[i])
		counts[s.labels[i]]++
	}
	moved.shift(offsets)
	sharpness, probabilities := moved.thinned(1000).sharpness(), make([]float64, len(offsets))
	for i, scores := range moved.scores {
		classifier.Probabilities(probabilities, scores, sharpness)
		loss -= math.Log(probabilities[s.labels[i]]+1e-6) / counts[s.labels[i]]
	}
	return loss
}

// shift adds an offset to each class's scores.
func (s scored) shift(offsets []float32) {
	for _, scores := range s.scores {
		blas32.Axpy(1, linalg.Vector(offsets), linalg.Vector(scores))
	}
}

func (s scored) confusion(classes int) classifier.Confusion {
	c := classifier.NewConfusion(classes)
	for i, scores := range s.scores {
		class, _ := classifier.Best(scores)
		c[s.labels[i]][class]++
	}
	return c
}

// scoreBlocks scores each block of the crops.
func scoreBlocks(f *fit, crops sample.Crops) (s scored) {
	for _, crop := range crops {
		blocks := f.blocks.of(crop)
		for i := range blocks {
			f.model.Score(&blocks[i])
			s.add(blocks[i].Scores, crop.Class)
		}
	}
	return s
}

// scoreCrops scores each held-out crop as a frame.
func scoreCrops(f *fit) (s scored) {
	for _, crop := range f.HeldOut {
		if crop.Len() >= models.MinPool {
			scores, _ := f.model.FrameScores(f.model.Pool(f.blocks.of(crop)))
			s.add(scores, crop.Class)
		}
	}
	return s
}

// scoreParts scores each picture, or part of one, as a frame that is made of the given crops of it.
func scoreParts(f *fit, crops sample.Crops) (s scored) {
	var blocks []models.Block
	for i, crop := range crops {
		blocks = append(blocks, f.blocks.of(crop)...)
		if next := i + 1; next == len(crops) || crops[next].Item != crop.Item || crops[next].Part != crop.Part {
			scores, _ := f.model.FrameScores(f.model.Pool(blocks))
			s.add(scores, crop.Class)
			blocks = blocks[:0]
		}
	}
	return s
}
