package train

import (
	"cmp"
	"slices"

	"streamcode/classifier"
	"streamcode/models"
)

// Summarise returns a model card's score from the confusions of pictures and of blocks.
func Summarise(on string, classes []string, pictures, blocks classifier.Confusion) *models.HeldOut {
	const worthTelling, most = 5, 5 // per cent of a class, and pairs
	h := &models.HeldOut{On: on, Count: pictures.Total(), Pictures: 100 * pictures.MeanRecall(), Blocks: 100 * blocks.MeanRecall(), ClassMeans: true}
	h.Classes = classScores(classes, blocks)
	for class, name := range classes {
		rates := blocks.Rates(class)
		for other, takenFor := range classes {
			if share := 100 * rates[other]; other != class && share >= worthTelling {
				h.Confusions = append(h.Confusions, models.Confusion{Class: name, TakenFor: takenFor, Share: share})
			}
		}
	}
	slices.SortStableFunc(h.Confusions, func(a, b models.Confusion) int { return cmp.Compare(b.Share, a.Share) })
	h.Confusions = h.Confusions[:min(most, len(h.Confusions))]
	return h
}

// classScores returns the precision and recall of each class that has examples.
func classScores(classes []string, c classifier.Confusion) (scores []models.ClassScore) {
	for class, name := range classes {
		if c.Count(class) > 0 {
			scores = append(scores, models.ClassScore{Class: name, Precision: 100 * c.Precision(class), Recall: 100 * c.Recall(class)})
		}
	}
	return scores
}

// SummarisePixels returns a model card's score from the confusion of the pixels in
// so many marked pictures.
func SummarisePixels(on string, count int, classes []string, pixels classifier.Confusion) *models.HeldOut {
	h := Summarise(on, classes, pixels, pixels)
	h.Count, h.MeanIoU = count, 100*pixels.MeanIoU()
	for class, name := range classes {
		if pixels.Count(class) > 0 {
			h.IoU = append(h.IoU, models.ClassIoU{Class: name, IoU: 100 * pixels.IoU(class)})
		}
	}
	return h
}
