package train

import (
	"cmp"
	"context"

	"streamcode/train/internal/masks"
	"streamcode/train/sample"
)

// maxMaskClasses is the most classes for a mask stage, which sees the score of each.
const maxMaskClasses = 255

// addMasks gives the model what marked scenes teach beyond single
// blocks, and the held-out score of its masks.
func (t *trained) addMasks(ctx context.Context, scenes []sample.FoldedScene, o *Options) error {
	m := t.model
	if len(scenes) == 0 || !m.Context || len(m.Classes) > maxMaskClasses {
		return nil
	}
	stage := masks.Options{Scenes: scenes, Find: o.Find, Augmentation: o.Augmentation, Seed: o.Seed, Steps: progress(o.Progress).steps}
	stage.Effort, stage.Rejects = max(o.Blocks/Accurate.Blocks, 1), teachesUnknown(m.Classes)
	for _, class := range m.Classes {
		stage.Weights = append(stage.Weights, cmp.Or(o.Weights[class], 1))
	}
	for i, fold := range t.folds {
		calibrated := *m // a fold's model takes the calibration of the final one
		calibrated.Codebook, calibrated.Block.Linear, calibrated.Kernel = fold.Codebook, fold.Block.Linear, nil
		calibrated.Novelty.Radii = fold.Novelty.Radii
		stage.Models[i] = calibrated.WithThreshold(float64(t.noveltyUnit))
	}
	stage.Models[sample.Folds] = m
	result, err := masks.Train(ctx, stage)
	if err != nil {
		return err
	}
	m.Masks, t.maskedFolds = result.Stage, result.Folds
	if result.Pictures > 0 {
		m.Card.HeldOut = SummarisePixels("pictures", result.Pictures, m.Classes, result.Pixels)
	}
	// The thresholds were set on blocks of one class, and scenes have mixed ones too.
	if len(result.Novelties) > 0 {
		t.model = m.WithBlockThreshold(max(exceededBy(result.Novelties, sceneAlarms), 1))
		t.model.Novelty.Frame = 1 // a scene is unknown only if most of it is, as a tighter limit would blank a usable map
	}
	return nil
}

// sceneAlarms is the most that are unknown of the marked blocks of the training scenes.
const sceneAlarms = 0.002
