package train

import (
	"math"
	"slices"

	"streamcode/models"
	"streamcode/train/sample"
)

// smoothness returns the limits beyond which a featureless block is unlike those
// of each class, or nil if the crops come from no pictures.
func smoothness(crops sample.Crops, numClasses int) models.Smoothness {
	const (
		// A class must be smooth in a tenth of its blocks, and not only in a glare or a shadow.
		smoothShare = 0.1
		leastGain   = 0.6 // of the exposures that training teaches
		margin      = 16  // grey levels
	)
	if !slices.ContainsFunc(crops, func(c sample.Crop) bool { return c.Tones != nil }) {
		return nil
	}
	all := make(models.Smoothness, numClasses)
	for class, crops := range crops.ByClass(numClasses) {
		var contrasts, brightnesses []float32
		for _, crop := range crops {
			for _, tone := range crop.Tones {
				brightnesses = append(brightnesses, float32(tone.Brightness))
				if crop.Kind == sample.Clean { // the others have added noise
					contrasts = append(contrasts, float32(tone.Contrast))
				}
			}
		}
		all[class] = models.SmoothLimits{Brightest: math.MaxUint8}
		if len(contrasts) > 0 {
			all[class] = models.SmoothLimits{
				LeastContrast: uint8(min(leastGain*exceededBy(contrasts, 1-smoothShare), models.Textured)),
				Darkest:       uint8(max(exceededBy(brightnesses, 0.99)-margin, 0)),
				Brightest:     uint8(min(exceededBy(brightnesses, 0.01)+margin, math.MaxUint8)),
			}
		}
	}
	return all
}
