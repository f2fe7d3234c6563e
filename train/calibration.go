package train

// calibrate sets the confidences and thresholds of the final model, from the
// scores of crops that the cross-validation models were not trained on.
func calibrate(final *fit, heldOut *heldOutScores) {
	m := final.model
	m.Block.Sharpness = heldOut.blocks.sharpness()
	m.Frame.Sharpness = m.Block.Sharpness
	if len(heldOut.crops.labels) > 0 {
		m.Frame.Sharpness = heldOut.crops.sharpness()
	}
	setThresholds(final, heldOut.novelties)
	confinePartialClasses(m, heldOut)
}
