package serve

import (
	"cmp"
	"errors"
	"image"
	"net/http"
	"strconv"

	"streamcode/cmd/streamcode/internal/keep"
	"streamcode/cmd/streamcode/internal/track"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

// followDefect is an event.Follow.
func (s *Server) followDefect(sighting track.Sighting, f *pipeline.Frame) {
	if sighting.New {
		s.metrics.defects.WithLabelValues(s.feedOf(f).id).Inc()
	}
	if !f.Still {
		s.appearances.add(s.options.Teacher.Labeller().Base, sighting.Defect.ID, sighting.Regions)
	}
}

func (s *Server) listDefects(w http.ResponseWriter, r *http.Request) error {
	const maxLimit = 1000
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), "100"))
	if err != nil || limit < 1 || limit > maxLimit {
		return statusError{http.StatusBadRequest, errors.New("limit is 1 to " + strconv.Itoa(maxLimit))}
	}
	return writeJSON(w, map[string]any{"defects": s.options.Station.Kept.List(r.URL.Query().Get("before"), limit)})
}

// defectPicture answers with the untouched file or, for display, with the clearest picture as a JPEG.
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
	const displaySide = 2048
	return s.writePart(w, r, &d, func(whole, _ image.Rectangle) image.Rectangle { return whole }, displaySide)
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
	return s.writePart(w, r, &d, squareAround, thumbnailSide)
}

// squareAround returns the part of a whole picture that shows a box with its surroundings.
func squareAround(whole, box image.Rectangle) image.Rectangle {
	const leastSide = 96
	box = cmp.Or(box.Intersect(whole), whole)
	side, middle := max(3*max(box.Dx(), box.Dy())/2, leastSide), box.Min.Add(box.Max).Div(2)
	return image.Rectangle{Min: middle, Max: middle}.Inset(-side / 2).Intersect(whole)
}

// A cropper chooses a part of a whole picture, given the box of its defect.
type cropper func(whole, box image.Rectangle) image.Rectangle

// writePart answers with a part of a defect's clearest picture. One is made at a time, which spares the stream.
func (s *Server) writePart(w http.ResponseWriter, r *http.Request, d *keep.Defect, crop cropper, side int) error {
	if err := s.thumbnails.take(r); err != nil {
		return err
	}
	defer s.thumbnails.giveBack()
	file, box := d.Clearest()
	var f pipeline.Frame
	reading := media.Options{Colour: true, Bits: s.options.Reading.Bits}
	if err := media.ReadPicture(s.options.Station.Kept.Path(d.ID, file), reading, &f); err != nil {
		return err
	}
	var cut plugins.Image
	part := crop(image.Rect(0, 0, f.Image.Width, f.Image.Height), box)
	pipeline.Resize(&cut, &f.Image, part, part.Size())
	w.Header().Set("Cache-Control", "private, max-age=86400")
	return writeJPEG(w, &cut, side)
}
