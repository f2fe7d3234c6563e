package serve

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"net/http"
	"time"

	"streamcode/cmd/streamcode/internal/maskfile"
	"streamcode/cmd/streamcode/internal/record"
	"streamcode/internal/scratch"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// A posting is the memory for one posted picture.
type posting struct {
	frame  pipeline.Frame
	result pipeline.Result
}

var postings scratch.Pool[posting]

// label answers a posted picture with its record, and treats it as a frame of any other source.
func (s *Server) label(w http.ResponseWriter, r *http.Request) error {
	blocks, badBlocks := asksFor(r, "blocks")
	mask, badMask := asksFor(r, "mask")
	if err := cmp.Or(badBlocks, badMask); err != nil {
		return err
	}
	done := s.limitUpload(w, r)
	defer done()
	data, err := readBody(w, r, MaxUpload)
	if err != nil {
		return err
	}
	if err := s.labelling.take(r); err != nil {
		return err
	}
	defer s.labelling.giveBack()

	memory := postings.Get()
	defer postings.Put(memory)
	f := &memory.frame
	f.Recycle()
	f.Source, f.Still = cmp.Or(r.URL.Query().Get("name"), "upload"), true
	result := s.inspect(memory, data)
	answer := record.NewJSONL(blocks).Append(nil, f, result)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(idleTimeout)) // every real connection can
	if f.Err != nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnprocessableEntity)
	} else if mask {
		answer = append(bytes.TrimSuffix(answer, []byte("}\n")), `,"mask":"`...)
		answer = base64.StdEncoding.AppendEncode(answer, maskfile.NewEncoder(result.Classes).Append(nil, f, result))
		answer = append(answer, "\"}\n"...)
	}
	write(w, "application/json", answer)
	return nil
}

// inspect reads a posted file into p's frame, and passes its result on. If that is nil, the frame's Err says why.
func (s *Server) inspect(p *posting, file []byte) *pipeline.Result {
	labeller, f, result := s.options.Teacher.Labeller(), &p.frame, &p.result
	f.Err = decode(file, s.options.Posting(labeller.Model()), f)
	if f.Err == nil {
		f.Err = labeller.Process(result, f)
	}
	if f.Err != nil {
		s.show(s.feed(postedFeed), f, nil)
		return nil
	}
	s.lastPosted.Store(&file)
	s.show(s.feed(postedFeed), f, result)
	s.options.Station.Post(f, result, file)
	if result.Verdict == pipeline.Fail {
		s.metrics.defects.WithLabelValues(postedFeed).Inc()
	}
	return result
}

func decode(file []byte, o media.Options, f *pipeline.Frame) error {
	if err := media.DecodePicture(file, o, f); err != nil {
		return err
	}
	return f.Preprocess(o.Preprocessing)
}

// decodePosted returns a posted file in colour, and otherwise as the model in use sees it.
func (s *Server) decodePosted(file []byte) (*pipeline.Frame, error) {
	o, f := s.options.Posting(s.options.Teacher.Labeller().Model()), new(pipeline.Frame)
	o.Colour = true
	return f, decode(file, o, f)
}
