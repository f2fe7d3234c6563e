package serve

import (
	"cmp"
	"errors"
	"image"
	"net/http"
	"strconv"

	"streamcode/cmd/streamcode/internal/event"
	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

func (s *Server) countDefect(e event.Event, f *pipeline.Frame) {
	if e.Kind != event.Defect {
		return
	}
	id := postedFeed
	if _, posted := s.posting.Load(f); !posted {
		id = s.feedOf(f).id
	}
	s.metrics.defects.WithLabelValues(id).Inc()
}

func (s *Server) listDefects(w http.ResponseWriter, r *http.Request) error {
	const maxLimit = 1000
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), "100"))
	if err != nil || limit < 1 || limit > maxLimit {
		return statusError{http.StatusBadRequest, errors.New("limit is 1 to " + strconv.Itoa(maxLimit))}
	}
	return writeJSON(w, map[string]any{"defects": s.options.Station.Kept.List(r.URL.Query().Get("before"), limit)})
}

// defectPicture answers with the untouched file or, for display, with one that every browser shows.
func (s *Server) defectPicture(w http.ResponseWriter, r *http.Request) error {
	kept := s.options.Station.Kept
	d, err := kept.Get(r.PathValue("id"))
	if err != nil {
		return err
	}
	if !r.URL.Query().Has("display") {
		http.ServeFile(w, r, kept.Path(d.ID, d.Picture))
		return nil
	}
	return s.writePart(w, r, &d, func(whole image.Rectangle) image.Rectangle { return whole }, 2048)
}

func (s *Server) markedPicture(w http.ResponseWriter, r *http.Request) error {
	d, err := s.options.Station.Kept.Get(r.PathValue("id"))
	if err == nil {
		http.ServeFile(w, r, s.options.Station.Kept.Path(d.ID, keep.Marked))
	}
	return err
}

// defectThumbnail answers with a square about the defect, in which even a small one can be seen.
func (s *Server) defectThumbnail(w http.ResponseWriter, r *http.Request) error {
	d, err := s.options.Station.Kept.Get(r.PathValue("id"))
	if err != nil {
		return err
	}
	around := func(whole image.Rectangle) image.Rectangle {
		const leastSide = 96
		box := whole
		if boxes := d.Boxes(); len(boxes) > 0 && boxes[0].Overlaps(whole) {
			box = boxes[0].Intersect(whole)
		}
		side, middle := max(3*max(box.Dx(), box.Dy())/2, leastSide), box.Min.Add(box.Max).Div(2)
		return image.Rectangle{Min: middle, Max: middle}.Inset(-side / 2).Intersect(whole)
	}
	return s.writePart(w, r, &d, around, thumbnailSide)
}

// writePart answers with a part of a defect's picture. One is made at a time, which spares the stream.
func (s *Server) writePart(w http.ResponseWriter, r *http.Request, d *keep.Defect, part func(whole image.Rectangle) image.Rectangle, side int) error {
	if err := s.thumbnails.take(r); err != nil {
		return err
	}
	defer s.thumbnails.giveBack()
	f, whole := &s.thumbnailFrame, media.Options{Colour: true, Bits: s.options.Reading.Bits}
	f.Recycle()
	if err := media.ReadPicture(s.options.Station.Kept.Path(d.ID, d.Picture), whole, f); err != nil {
		return err
	}
	var cut plugins.Image
	box := part(image.Rect(0, 0, f.Image.Width, f.Image.Height))
	pipeline.Resize(&cut, &f.Image, box, box.Size())
	w.Header().Set("Cache-Control", "private, max-age=86400")
	return writeJPEG(w, &cut, side)
}
