package serve

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"streamcode/internal/quote"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

// subject returns the source that a request names, and the number of one of its files if it names that too.
func (s *Server) subject(r *http.Request) (d *feed, picture *int, err error) {
	feeds := s.allFeeds()
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil || n < 0 || n >= len(feeds) {
		return nil, nil, statusError{http.StatusNotFound, errors.New("there is no such source")}
	}
	text := r.URL.Query().Get("picture")
	if text == "" {
		return feeds[n], nil, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || feeds[n].id != filesFeed {
		return nil, nil, statusError{http.StatusBadRequest, errors.New("picture is the number of a file, in the source that lists them")}
	}
	return feeds[n], &number, nil
}

// liveView answers with the next preview after the one that was seen. As viewers
// ask for each, a slow one gets fewer and nothing queues.
func (s *Server) liveView(w http.ResponseWriter, r *http.Request) error {
	feed, picture, err := s.subject(r)
	if err != nil {
		return err
	}
	seen := r.URL.Query().Get("seen")
	if picture != nil {
		return s.pictureView(w, r, *picture, seen)
	}
	feed.screen.await(r.Context(), seen)
	data, err := feed.screen.encode(seen, s.options.Teacher.Labeller())
	switch {
	case err != nil:
		return err
	case data == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		write(w, "application/json", data)
	}
	return nil
}

// pictureView is liveView for a file of the album, whose preview changes only with the model.
func (s *Server) pictureView(w http.ResponseWriter, r *http.Request, number int, seen string) error {
	p := preview{Source: filesFeed, Picture: &number, Serial: fmt.Sprint(s.options.Teacher.Status().Revision, "-", number)}
	if p.Serial == seen {
		sleep(r.Context(), viewerWait)
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	if err := s.labelling.take(r); err != nil {
		return err
	}
	defer s.labelling.giveBack()
	p.Name = quote.Printable(s.album.entry(number).path)
	labeller, result := s.options.Teacher.Labeller(), new(pipeline.Result)
	f, err := s.readPicture(number)
	if err == nil {
		err = labeller.Process(result, f)
	}
	if err != nil {
		p.Error = err.Error()
		return writeJSON(w, p)
	}
	p.View.set(result, labeller, previewMaskSide)
	data, err := p.encode(&f.Image, new(plugins.Image))
	if err == nil {
		write(w, "application/json", data)
	}
	return err
}

// readPicture returns a file of the album as the model in use sees it.
func (s *Server) readPicture(number int) (*pipeline.Frame, error) {
	entry, f := s.album.entry(number), new(pipeline.Frame)
	if entry.err != nil {
		return nil, entry.err
	}
	if err := media.ReadPicture(entry.path, s.options.Reading, f); err != nil {
		return nil, err
	}
	return f, f.Preprocess(s.options.Teacher.Labeller().Preprocessing())
}

// present returns a copy of what a source shows, or of one of its files.
func (s *Server) present(d *feed, picture *int) (*pipeline.Frame, error) {
	if picture != nil {
		f, err := s.readPicture(*picture)
		if err != nil {
			return nil, statusError{http.StatusUnprocessableEntity, err}
		}
		return f, nil
	}
	if posted := s.lastPosted.Load(); d.id == postedFeed && posted != nil { // whose colour a model may have ignored
		return s.decodePosted(*posted)
	}
	if f := d.screen.copyFrame(); f != nil {
		return f, nil
	}
	return nil, statusError{http.StatusConflict, errors.New(cmp.Or(d.status().Error, "the source has given no frame yet"))}
}

func (s *Server) freeze(w http.ResponseWriter, r *http.Request) error {
	feed, picture, err := s.subject(r)
	if err != nil {
		return err
	}
	for feed.status().State == stateWaiting && r.Context().Err() == nil { // which ends with a frame or an outage
		feed.screen.await(r.Context(), "")
	}
	f, err := s.present(feed, picture)
	if err != nil {
		return err
	}
	return writeJSON(w, map[string]string{"id": s.options.Teacher.Freeze(f.Image, f.Still)})
}
