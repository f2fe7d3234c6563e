package train

import (
	"errors"

	"streamcode/internal/anomaly"
	"streamcode/models"
	"streamcode/pipeline"
)

// A Review is a user's word on one frame.
type Review struct {
	Verdict pipeline.Verdict // the right one

	// Marks has a byte for each pixel of the preprocessed frame, not zero where the
	// review applies. Without any, all regions are fine, or the defect is the spot
	// that stands out most. Kind, if set, names a defect.
	Kind  string
	Marks []uint8

	// Appearances are those of the same regions in other frames of a video. A flaw
	// looks different in each, so without them the review decides few frames but this one.
	Appearances []models.Review
}

// The reasons why a review cannot be learned.
var (
	ErrTooFaint    = anomaly.ErrTooFaint
	ErrUnteachable = errors.New("only a detector that this version trained on pictures learns from reviews: train it again")
)

// Learn returns a copy of l's model that, run with l's threshold, gives f the
// reviewed verdict. It needs no training pictures. The review decides only the
// regions that are much like those of f, so every other verdict stays as it was.
// A later review of the same frame replaces it. f is preprocessed on the way.
func Learn(l *pipeline.Labeller, f *pipeline.Frame, review Review) (*models.Model, error) {
	m := *l.Model()
	if m.Detector == nil {
		return nil, ErrUnteachable
	}
	if err := f.Preprocess(l.Preprocessing()); err != nil {
		return nil, err
	}
	picture, err := scannable(l, &Picture{Image: f.Image, Mask: f.Alpha})
	if err != nil {
		return nil, err
	}
	pixels := picture.Width * picture.Height
	if review.Marks != nil && len(review.Marks) != pixels {
		return nil, errors.New("the marks do not fit the frame")
	}

	var scanner anomaly.Scanner
	detector, limit := *m.Detector, m.Limit(pixels, f.Still, l.Threshold())
	switch review.Verdict {
	case pipeline.Pass:
		detector.Learned = scanner.LearnFine(&detector.Learned, picture, review.Marks, limit)
		detector.Learned = detector.Learned.LearnAppearances(review.Appearances, anomaly.Fine)
	case pipeline.Fail:
		detector.Learned, err = scanner.LearnDefect(&detector.Learned, picture, review.Marks, review.Kind, limit)
		detector.Learned = detector.Learned.LearnAppearances(review.Appearances, anomaly.Flawed)
	default:
		err = errors.New("a review says pass or fail")
	}
	if err != nil {
		return nil, err
	}
	m.Detector = &detector
	return &m, nil
}
