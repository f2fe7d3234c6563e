package models

// Card tells users what a model was taught, and how well.
type Card struct {
	Description string   `json:"description,omitempty"`
	Credits     []string `json:"credits,omitempty"`
	Seed        uint64   `json:"seed"`
	Augmented   bool     `json:"augmented"` // by any rotation, scale and motion blur
	Pictures    []int    `json:"pictures"`  // trained on, for each class
	Cost        float64  `json:"cost"`      // the SVM's
	HeldOut     *HeldOut `json:"held_out,omitempty"`
}

// HeldOut is a model's score on data that the scored model did not see.
type HeldOut struct {
	On         string       `json:"on"`                    // what was held out, in words
	Count      int          `json:"count"`                 // of pictures or parts of pictures
	Pictures   float64      `json:"pictures"`              // per cent right
	Blocks     float64      `json:"blocks"`                // per cent right
	ClassMeans bool         `json:"class_means,omitempty"` // those two are means over the classes
	Confusions []Confusion  `json:"confusions,omitempty"`
	Classes    []ClassScore `json:"classes,omitempty"`

	// Pictures that are marked pixel by pixel are scored by their pixels alone.
	MeanIoU float64    `json:"mean_iou,omitempty"` // per cent
	IoU     []ClassIoU `json:"iou,omitempty"`
}

// A ClassScore says how well the blocks or pixels of one class are labelled, in per cent.
type ClassScore struct {
	Class     string  `json:"class"`
	Precision float64 `json:"precision"` // of those that get its label, how many are right
	Recall    float64 `json:"recall"`    // of its own, how many get its label
}

// ClassIoU is the intersection over union of a class's pixels, in per cent.
type ClassIoU struct {
	Class string  `json:"class"`
	IoU   float64 `json:"iou"`
}

// OnPoints is HeldOut.On for a model of points, which has no blocks to tell of.
const OnPoints = "points"

// Confusion says what share of one class's blocks, in per cent, was taken for another.
type Confusion struct {
	Class    string  `json:"class"`
	TakenFor string  `json:"taken_for"`
	Share    float64 `json:"share"`
}
