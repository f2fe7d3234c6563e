package train

// calibrate sets the confidences and thresholds of the final model, from the
// scores of crops that the cross-validation models were not trained on.
func calibrate(v *validation) {
	m := v.final.model
	favourRareClasses(m, v.heldOut)
	heldOut := merge(v.heldOut)
	m.Block.Sharpness = heldOut.blocks.sharpness()
	m.Frame.Sharpness = m.Block.Sharpness
	if len(heldOut.crops) > 0 {
		m.Frame.Sharpness = heldOut.crops.sharpness()
	}
	m.Smoothness = smoothness(v.final.Train.Unscaled(), len(m.Classes))
	m.Novelty.Featureless = 2
	setThresholds(v.final, v.ownNovelties, heldOut.novelties)
	confinePartialClasses(m, heldOut)
}
