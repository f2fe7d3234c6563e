package folder

import (
	"cmp"

	"streamcode/models"
)

// remaining returns what of wanted is still to be done to stored pictures, and
// what their sources will then have been through in all.
func remaining(wanted models.Preprocessing, stored *models.Preprocessing) (todo, total models.Preprocessing) {
	if stored == nil || *stored == (models.Preprocessing{}) {
		return wanted, wanted
	}
	total = *stored
	limit := int(float64(wanted.MaxSide) / cmp.Or(stored.Scale, 1)) // as a limit comes before the scale
	if limit > 0 && (stored.MaxSide == 0 || limit < stored.MaxSide) {
		total.MaxSide, total.MinSide, total.ReducesVideo = limit, wanted.MinSide, wanted.ReducesVideo
	}
	return models.Preprocessing{MaxSide: wanted.MaxSide, MinSide: wanted.MinSide}, total
}
