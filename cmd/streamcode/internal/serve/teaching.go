package serve

import (
	"errors"
	"net/http"

	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// An exampleView is a frozen frame with its paint, as the taught model labels it if there is one.
type exampleView struct {
	view
	Paint runs     `json:"paint"`
	Names []string `json:"names"` // of the paint's values
}

func (s *Server) exampleView(w http.ResponseWriter, r *http.Request) error {
	const largestMask = 2048
	e, names, err := s.options.Teacher.Example(r.PathValue("id"))
	if err != nil {
		return err
	}
	labeller := s.options.Teacher.Preview()
	result, err := e.Label(labeller)
	if err != nil {
		return err
	}
	side := min(max(e.Grid.Width, e.Grid.Height, previewMaskSide), largestMask)
	v := exampleView{Paint: runs{Width: e.Grid.Width, Height: e.Grid.Height}, Names: append([]string{}, names...)}
	v.set(result, labeller, side)
	for _, run := range e.Runs {
		v.Paint.add(int(run.Value), int(run.Length))
	}
	return writeJSON(w, v)
}

// exampleFrame returns the frozen frame that a request names.
func (s *Server) exampleFrame(r *http.Request) (*pipeline.Frame, error) {
	e, _, err := s.options.Teacher.Example(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return e.Frame()
}

// examplePicture answers with a thumbnail, or with a file that restoreExample takes back without loss.
func (s *Server) examplePicture(w http.ResponseWriter, r *http.Request) error {
	f, err := s.exampleFrame(r)
	if err != nil {
		return err
	}
	if r.URL.Query().Has("thumbnail") {
		return writeJPEG(w, &f.Image, thumbnailSide)
	}
	return media.EncodePicture("frame.png", &f.Image, func(file []byte) error {
		write(w, "image/png", file)
		return nil
	})
}

func (s *Server) restoreExample(w http.ResponseWriter, r *http.Request) error {
	done := s.limitUpload(w, r)
	defer done()
	data, err := readBody(w, r, MaxUpload)
	if err != nil {
		return err
	}
	var f pipeline.Frame
	if err := media.DecodePicture(data, media.Options{Colour: true}, &f); err != nil {
		return statusError{http.StatusUnprocessableEntity, err}
	}
	if err := s.options.Teacher.Restore(r.PathValue("id"), f.Image); err != nil {
		return err
	}
	return s.state(w, r)
}

func (s *Server) paint(r *http.Request, strokes []teach.Stroke) error {
	return s.options.Teacher.Paint(r.PathValue("id"), strokes...)
}

func (s *Server) keepLabels(r *http.Request) error {
	return s.options.Teacher.KeepLabels(r.PathValue("id"))
}

func (s *Server) clear(r *http.Request) error { return s.options.Teacher.Clear(r.PathValue("id")) }

func (s *Server) nameClass(_ *http.Request, body struct{ Class string }) error {
	return s.options.Teacher.Name(body.Class)
}

func (s *Server) forget(_ *http.Request, body struct{ Class string }) error {
	return s.options.Teacher.Forget(body.Class)
}

func (s *Server) chooseModel(_ *http.Request, body struct{ Taught bool }) error {
	return s.options.Teacher.Use(body.Taught)
}

// retracing returns the handler of an undo or a redo.
func (s *Server) retracing(verb string, retrace func() (teach.Step, error)) handler {
	return func(w http.ResponseWriter, _ *http.Request) error {
		step, err := retrace()
		if err != nil {
			return err
		}
		v := s.currentState()
		v.Notice, v.Example = verb+" "+step.What+".", step.Example
		return writeJSON(w, v)
	}
}

func (s *Server) saveModel(w http.ResponseWriter, _ *http.Request) error {
	if s.options.Teacher.Status().Training {
		return statusError{http.StatusConflict, errors.New("the model is still learning the last stroke: try again in a moment")}
	}
	data, err := s.options.Teacher.Labeller().Export().MarshalBinary()
	if err == nil {
		w.Header().Set("Content-Disposition", `attachment; filename="streamcode.model"`)
		write(w, "application/octet-stream", data)
	}
	return err
}
