package train

import (
	"cmp"
	"slices"

	"streamcode/classifier"
	"streamcode/models"
	"streamcode/train/sample"
)

// heldOutScores is what models make of crops that they were not trained on.
type heldOutScores struct {
	blocks, crops           scored // augmented ones too, for calibration
	cleanBlocks, cleanParts scored // for the report
	novelties               []cropNovelties
	model                   *models.Model // of a single fold
}

func scoreHeldOut(f *fit) *heldOutScores {
	unscaled := f.HeldOut.Unscaled()
	h := &heldOutScores{model: f.model, crops: scoreCrops(f), novelties: novelties(f, unscaled)}
	var clean sample.Crops
	for _, crop := range unscaled {
		blocks := scoreBlocks(f, sample.Crops{crop})
		h.blocks.join(blocks)
		if crop.Kind == sample.Clean {
			h.cleanBlocks.join(blocks)
			clean = append(clean, crop)
		}
	}
	h.cleanParts = scoreParts(f, clean)
	return h
}

func merge(folds []*heldOutScores) *heldOutScores {
	all := new(heldOutScores)
	for _, h := range folds {
		all.blocks.join(h.blocks)
		all.crops.join(h.crops)
		all.cleanBlocks.join(h.cleanBlocks)
		all.cleanParts.join(h.cleanParts)
		all.novelties = append(all.novelties, h.novelties...)
	}
	return all
}

// report returns the score for a model's card, or nil if there is nothing to say.
func (h *heldOutScores) report(unit string, classes []string) *models.HeldOut {
	if len(h.cleanParts.labels) == 0 || len(classes) == 1 {
		return nil
	}
	return Summarise(unit, classes, h.cleanParts.confusion(len(classes)), h.cleanBlocks.confusion(len(classes)))
}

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
