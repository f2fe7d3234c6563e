package train

import (
	"streamcode/classifier"
	"streamcode/models"
)

// SummarisePixels returns a model card's score from the confusion of the pixels in
// so many marked pictures.
func SummarisePixels(on string, count int, classes []string, pixels classifier.Confusion) *models.HeldOut {
	h := Summarise(on, classes, pixels, pixels)
	h.Count, h.MeanIoU = count, 100*pixels.MeanIoU()
	for class, name := range classes {
		if pixels.Count(class) > 0 {
			h.IoU = append(h.IoU, models.ClassIoU{Class: name, IoU: 100 * pixels.IoU(class)})
		}
	}
	return h
}
