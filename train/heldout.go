package train

import (
	"streamcode/models"
	"streamcode/train/sample"
)

// heldOutScores is what models make of crops that they were not trained on.
type heldOutScores struct {
	blocks, crops           scored // augmented ones too, for calibration
	cleanBlocks, cleanParts scored // for the report
	novelties               []cropNovelties
}

func scoreHeldOut(f *fit) *heldOutScores {
	unscaled := f.HeldOut.Unscaled()
	h := &heldOutScores{novelties: novelties(f, unscaled)}
	var clean sample.Crops
	for _, crop := range unscaled {
		blocks := f.scoreBlocks(crop)
		h.blocks = append(h.blocks, blocks...)
		if crop.Kind == sample.Clean {
			h.cleanBlocks = append(h.cleanBlocks, blocks...)
			clean = append(clean, crop)
		}
	}
	h.crops = f.scoreCrops()
	h.cleanParts = f.scoreParts(clean)
	return h
}

// scoreBlocks scores each block of some crops.
func (f *fit) scoreBlocks(crops ...sample.Crop) (s scored) {
	var scores []float32
	for _, crop := range crops {
		for _, block := range f.blocks.of(crop) {
			scores = f.model.Block.Linear.Scores(scores, block.Features)
			s = append(s, newShortlist(scores, crop.Class))
		}
	}
	return s
}

// scoreCrops scores each held-out crop as a frame.
func (f *fit) scoreCrops() (s scored) {
	for _, crop := range f.HeldOut {
		if crop.Len() >= models.MinPool {
			s = append(s, f.scoreFrame(f.blocks.of(crop), crop.Class))
		}
	}
	return s
}

func (f *fit) scoreFrame(blocks []models.Block, class int) shortlist {
	scores, _ := f.model.FrameScores(f.model.Pool(blocks))
	return newShortlist(scores, class)
}

// scoreParts scores each picture, or part of one, as a frame that is made of the given crops of it.
func (f *fit) scoreParts(crops sample.Crops) (s scored) {
	var blocks []models.Block
	for i, crop := range crops {
		blocks = append(blocks, f.blocks.of(crop)...)
		if next := i + 1; next == len(crops) || crops[next].Item != crop.Item || crops[next].Part != crop.Part {
			s = append(s, f.scoreFrame(blocks, crop.Class))
			blocks = blocks[:0]
		}
	}
	return s
}

func merge(folds []*heldOutScores) *heldOutScores {
	all := new(heldOutScores)
	for _, h := range folds {
		all.blocks = append(all.blocks, h.blocks...)
		all.crops = append(all.crops, h.crops...)
		all.cleanBlocks = append(all.cleanBlocks, h.cleanBlocks...)
		all.cleanParts = append(all.cleanParts, h.cleanParts...)
		all.novelties = append(all.novelties, h.novelties...)
	}
	return all
}

// shift adds offsets to the scores of each class: some for blocks, and others for frames.
func (h *heldOutScores) shift(ofBlocks, ofFrames []float32) {
	h.blocks, h.cleanBlocks = h.blocks.shifted(ofBlocks), h.cleanBlocks.shifted(ofBlocks)
	h.crops, h.cleanParts = h.crops.shifted(ofFrames), h.cleanParts.shifted(ofFrames)
}

// report returns the score for a model's card, or nil if there is nothing to say.
func (h *heldOutScores) report(unit string, classes []string) *models.HeldOut {
	if len(h.cleanParts) == 0 || len(classes) == 1 {
		return nil
	}
	return Summarise(unit, classes, h.cleanParts.confusion(len(classes)), h.cleanBlocks.confusion(len(classes)))
}
