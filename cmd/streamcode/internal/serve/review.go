package serve

import (
	"errors"
	"fmt"
	"image"
	"net/http"

	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/train"
)

// verdicts holds the one that each review asks for.
var verdicts = map[keep.Review]pipeline.Verdict{keep.Fine: pipeline.Pass, keep.Confirmed: pipeline.Fail}

func readReview(w http.ResponseWriter, r *http.Request) (keep.Review, error) {
	var body struct{ Review keep.Review }
	if err := readJSON(w, r, &body); err != nil {
		return "", err
	}
	if verdicts[body.Review] == "" {
		return "", statusError{http.StatusBadRequest, fmt.Errorf("review is %q or %q", keep.Fine, keep.Confirmed)}
	}
	return body.Review, nil
}

// reviewExample teaches the detector in use that a frozen frame is fine, or has a defect that it missed.
func (s *Server) reviewExample(w http.ResponseWriter, r *http.Request) error {
	review, err := readReview(w, r)
	if err != nil {
		return err
	}
	f, err := s.exampleFrame(r)
	if err != nil {
		return err
	}
	labeller := s.options.Teacher.Labeller()
	learned, err := train.Learn(labeller.Labeller, f, train.Review{Verdict: verdicts[review]})
	if err != nil {
		return statusError{http.StatusConflict, err}
	}
	if err := s.options.Teacher.SetReviews(labeller, learned, teach.Step{What: "a review", Example: r.PathValue("id")}); err != nil {
		return err
	}
	return s.notify(w, learnedNotice(review))
}

// reviewDefect records a review of a kept defect, and teaches it to the model in use if that can learn it.
func (s *Server) reviewDefect(w http.ResponseWriter, r *http.Request) error {
	review, err := readReview(w, r)
	if err != nil {
		return err
	}
	kept := s.options.Station.Kept
	d, err := kept.Get(r.PathValue("id"))
	if err != nil {
		return err
	}
	labeller, notice := s.options.Teacher.Labeller(), learnedNotice(review)
	learned, err := s.learnDefect(labeller, &d, review)
	if errors.Is(err, train.ErrUnteachable) || errors.Is(err, train.ErrTooFaint) {
		learned, notice = labeller.Model(), fmt.Sprintf("The review is recorded, but the model has not changed: %v.", err)
	} else if err != nil {
		return err
	}
	record := func(done bool) error {
		if done {
			return kept.SetReview(d.ID, review)
		}
		return kept.SetReview(d.ID, d.Review)
	}
	if err := s.options.Teacher.SetReviews(labeller, learned, teach.Step{What: "a review", Follow: record}); err != nil {
		return err
	}
	return s.notify(w, notice)
}

func learnedNotice(review keep.Review) string {
	if review == keep.Fine {
		return "The model now passes spots like this one."
	}
	return "The model now fails spots like this one."
}

// learnDefect returns the model of l with a review of a defect, and of no other in the same frame.
func (s *Server) learnDefect(l *teach.Labeller, d *keep.Defect, review keep.Review) (*models.Model, error) {
	f, err := s.readDefect(l, d)
	if err != nil {
		return nil, err
	}
	return train.Learn(l.Labeller, f, train.Review{
		Verdict: verdicts[review], Marks: marksOf(f, d.Boxes()), Appearances: s.appearances.of(l.Base, d.ID),
	})
}

// marksOf returns a byte for each pixel of f.Image, which is 1 within boxes that are given in the source's pixels.
func marksOf(f *pipeline.Frame, boxes []image.Rectangle) []uint8 {
	shown, width, height := f.Shown(), f.Image.Width, f.Image.Height
	marks := make([]uint8, width*height)
	for _, box := range boxes {
		box = box.Intersect(shown).Sub(shown.Min)
		box = image.Rect(box.Min.X*width/shown.Dx(), box.Min.Y*height/shown.Dy(), box.Max.X*width/shown.Dx(), box.Max.Y*height/shown.Dy())
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				marks[y*width+x] = 1
			}
		}
	}
	return marks
}

// readDefect returns the frame of a defect as l sees those of its source.
func (s *Server) readDefect(l *teach.Labeller, d *keep.Defect) (*pipeline.Frame, error) {
	o, preprocessing := s.options.Reading, l.Preprocessing()
	hasFiles := findFeed(s.allFeeds(), filesFeed) != nil
	switch {
	case !d.Still:
		o.Preprocessing = models.Preprocessing{} // which would reduce it as a still picture
	case !hasFiles:
		o = s.options.Posting(l.Model())
		preprocessing = o.Preprocessing
	}
	f := new(pipeline.Frame)
	if err := media.ReadPicture(s.options.Station.Kept.Path(d.ID, d.Picture), o, f); err != nil {
		return nil, err
	}
	f.Still = d.Still
	return f, f.Preprocess(preprocessing)
}
