package evaluate

import (
	"image"
	"math"
	"slices"
	"time"

	"streamcode/classifier"
	"streamcode/internal/plot"
)

// A Report sums up one method or model. Accuracies are in per cent, and times are for one split.
type Report struct {
	Method        string        `json:"method"`
	Accuracy      float64       `json:"accuracy"` // of pictures, which are single blocks after Tiles
	Spread        float64       `json:"spread"`   // its standard deviation over the splits
	BlockAccuracy float64       `json:"block_accuracy"`
	Pictures      int           `json:"pictures"`
	Blocks        int           `json:"blocks"`
	Splits        int           `json:"splits"`
	TrainSeconds  float64       `json:"train_seconds"`
	TestSeconds   float64       `json:"test_seconds"`
	Classes       []ClassReport `json:"classes"`

	// For marked pictures, Accuracy and Confusion are of pixels, and Spread is that of MeanIoU.
	MeanIoU *float64 `json:"mean_iou,omitempty"`

	*Inspection // only of a detector

	// Confusion counts pictures, with a row for each of Classes, and a column
	// for each and then for unknown.
	Confusion classifier.Confusion `json:"confusion"`
}

// A ClassReport sums up one class, in per cent.
type ClassReport struct {
	Class          string  `json:"class"`
	Pictures       int     `json:"pictures"`
	Precision      float64 `json:"precision"`
	Recall         float64 `json:"recall"`
	BlockPrecision float64 `json:"block_precision"`
	BlockRecall    float64 `json:"block_recall"`

	// For marked pictures, Precision and Recall are of pixels too.
	IoU *float64 `json:"iou,omitempty"`
}

func round(x float64) float64       { return math.Round(100*x) / 100 }
func percent(share float64) float64 { return round(100 * share) }

// NewReport sums up a score, which took so long to measure.
func NewReport(method string, s *Score, took time.Duration) *Report {
	answers := s.Pictures
	if s.Scenes != nil {
		answers = s.Pixels
	}
	r := &Report{
		Method: method, Accuracy: percent(answers.Accuracy()), BlockAccuracy: percent(s.Blocks.Accuracy()),
		Pictures: s.Pictures.Total() + len(s.Scenes), Blocks: s.Blocks.Total(), Splits: 1, TestSeconds: round(took.Seconds()), Confusion: answers,
	}
	for i, name := range s.Classes {
		r.Classes = append(r.Classes, ClassReport{
			Class: name, Pictures: s.Pictures.Count(i), Precision: percent(answers.Precision(i)), Recall: percent(answers.Recall(i)),
			BlockPrecision: percent(s.Blocks.Precision(i)), BlockRecall: percent(s.Blocks.Recall(i)),
		})
	}
	if s.Scenes != nil {
		r.addMasks(s)
	}
	return r
}

func (r *Report) addMasks(s *Score) {
	r.MeanIoU = new(percent(s.Pixels.MeanIoU()))
	for i := range r.Classes {
		c := &r.Classes[i]
		for _, scene := range s.Scenes {
			if slices.Contains(scene.Shown, i) {
				c.Pictures++
			}
		}
		if c.Pictures > 0 {
			c.IoU = new(percent(s.Pixels.IoU(i)))
		}
	}
}

// DrawConfusion returns a chart of the confusion matrix.
func (r *Report) DrawConfusion() image.Image {
	var classes []string
	for _, c := range r.Classes {
		classes = append(classes, c.Class)
	}
	return plot.Confusion(classes, r.Confusion.Trimmed())
}
