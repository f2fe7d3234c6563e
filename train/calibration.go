package train

import "streamcode/models"

// calibrate sets the confidences and thresholds of the final model, from the
// scores of crops that the cross-validation models were not trained on.
func calibrate(final *fit, heldOut *heldOutScores) {
	m := final.model
	m.Block.Sharpness = heldOut.blocks.sharpness()
	m.Frame.Sharpness = m.Block.Sharpness
	if len(heldOut.crops.labels) > 0 {
		m.Frame.Sharpness = heldOut.crops.sharpness()
	}
	m.Frame.Spreads = allowedSpreads(final)
	setThresholds(final, heldOut.novelties)
	confinePartialClasses(m, heldOut)
}

// allowedSpreads allows a frame of each class far more variety than its crops usually have.
func allowedSpreads(f *fit) (allowed []float64) {
	const allowance, least = 2.5, 0.5 // under all distortions, a surface's spread is about 1
	for _, crops := range f.Train.ByClass(len(f.model.Classes)) {
		var spreads []float32
		for _, crop := range crops {
			spreads = append(spreads, float32(f.model.Pool(f.blocks.of(crop)).Spread()))
		}
		allowed = append(allowed, max(allowance*models.Median(spreads), least))
	}
	return allowed
}
