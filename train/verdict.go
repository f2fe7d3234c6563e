package train

import (
	"cmp"
	"slices"

	"streamcode/classifier"
	"streamcode/models"
)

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
