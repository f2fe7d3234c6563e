package train

// calibrate sets the confidences and thresholds of the final model, from the
// scores of crops that the cross-validation models were not trained on.
func calibrate(final *fit, heldOut *heldOutScores) {
	m := final.model
	favourRareClasses(m, heldOut)
	m.Block.Sharpness = heldOut.blocks.sharpness()
	m.Frame.Sharpness = m.Block.Sharpness
	if len(heldOut.crops.labels) > 0 {
		m.Frame.Sharpness = heldOut.crops.sharpness()
	}
	m.Smoothness = smoothness(final.Train.Unscaled(), len(m.Classes))
	m.Novelty.Featureless = 2
	setThresholds(final, heldOut.novelties)
	confinePartialClasses(m, heldOut)
}
