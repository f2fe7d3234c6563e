package pipeline

import "streamcode/models"

// reconsiderUnknown makes an Unknown frame and its blocks agree. The median of many
// blocks is held to a tighter limit than one block is, so most of them may still be known.
//
// A frame that was novel only for its borders, which are now excused, is left for
// followShares to label. In any other, the more novel half of the blocks is Unknown.
func (l *Labeller) reconsiderUnknown(r *Result) {
	novelties := make([]float32, 0, len(r.shown))
	for _, b := range r.Blocks {
		if b.Label != Empty {
			novelties = append(novelties, b.Novelty)
		}
	}
	median := models.Median(novelties)
	r.Novelty = l.model.Novelty.OfFrame(median, len(novelties))
	if r.Novelty <= float64(l.threshold) {
		r.Label = Empty
		return
	}
	r.Confidence = 1 - l.model.Novelty.Known(r.Novelty/float64(l.threshold))
	for i, b := range r.Blocks {
		if b.Label != Empty && float64(b.Novelty) >= median {
			r.Blocks[i].Label = Unknown
		}
	}
}
