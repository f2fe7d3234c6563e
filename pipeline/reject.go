package pipeline

import "streamcode/models"

// reject applies the model's Rejection, if it has one, to the blocks.
func (l *Labeller) reject(r *Result, f *Frame, w *workspace) {
	m := l.model
	if m.Rejection == nil {
		return
	}
	if m.Masks == nil {
		for i := range r.Prediction.Blocks {
			r.Chances = m.AppendChances(r.Chances, &r.Prediction.Blocks[i])
		}
	}
	featureless := 0
	for i := range r.Blocks {
		b := &r.Blocks[i]
		if b.Label == Empty {
			continue
		}
		if predicted := &r.Prediction.Blocks[i]; m.ApplyCorrections(r.chancesOf(i), predicted) {
			w.classes[i] = int16(predicted.Class)
		}
		class, novelty := m.Rejection.Judge(r.chancesOf(i), int(w.classes[i]), l.threshold)
		w.classes[i], b.Novelty = int16(class), max(b.Novelty, novelty)
		if !m.Smoothness.Allows(class, r.tones.Of(&f.Image, i)) {
			featureless++
		}
	}

	// Such a model has learned that a featureless patch may be a sky. A blank frame is still nothing.
	const blankShare = 0.9
	blank := float64(featureless) > blankShare*float64(len(r.shown))
	for i := range r.Blocks {
		b := &r.Blocks[i]
		if b.Label == Empty {
			continue
		}
		if blank {
			b.Novelty = max(b.Novelty, models.MostDoubt)
		}
		b.Label = Label(w.classes[i])
		if b.Novelty > l.threshold {
			b.Label = Unknown
		}
	}
}

func (r *Result) chancesOf(block int) []float32 {
	outputs := len(r.Chances) / len(r.Blocks)
	return r.Chances[block*outputs:][:outputs]
}

// judgeByShares labels the frame for a model with a Rejection: it is Unknown if most
// of it is, and otherwise of the largest class. It also sets r.Tentative.
func (l *Labeller) judgeByShares(r *Result) {
	chances, counts := make([]float32, len(r.Classes)), make([]float32, len(r.Classes))
	novelties := make([]float32, 0, len(r.Blocks))
	for i, b := range r.Blocks {
		if b.Label != Empty {
			novelties = append(novelties, b.Novelty)
		}
		if b.Label >= 0 {
			chances[b.Label] += r.chancesOf(i)[b.Label]
			counts[b.Label]++
		}
	}
	meanChance := func(class Label) float32 { return chances[class] / counts[class] }
	for _, s := range r.Shares {
		if s.Label != Unknown && meanChance(s.Label) < l.model.Rejection.Sure[s.Label]/l.threshold {
			r.Tentative = append(r.Tentative, s.Label)
		}
	}

	leader := r.Shares[0]
	if leader.Label == Unknown && leader.Fraction <= 0.5 {
		leader = r.Shares[1]
	}
	r.Label, r.Confidence, r.Novelty = leader.Label, leader.Fraction, models.Median(novelties)
	if r.Label != Unknown {
		r.Confidence *= float64(meanChance(r.Label))
	}
}
