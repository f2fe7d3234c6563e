package serve

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// How often a screen copies a frame: while someone watches, and while nobody does.
const watchedInterval, idleInterval = 60 * time.Millisecond, time.Second

// A screen holds a recent frame of a source. The stream pays only for a copy now
// and then. Viewers reduce and encode it, once for all of them.
type screen struct {
	mu      sync.Mutex
	wanted  chan struct{} // made by a viewer who waits, and closed by the next change
	serial  int           // counts the changes
	copied  time.Time
	frame   pipeline.Frame
	result  pipeline.Result
	by      *teach.Labeller
	reduced plugins.Image
	encoded []byte // the view, once someone has asked for it
}

// offer copies a frame if one is due. No video waits for a viewer.
func (s *screen) offer(f *pipeline.Frame, r *pipeline.Result, by *teach.Labeller) {
	if f.Still {
		s.mu.Lock()
	} else if !s.mu.TryLock() {
		return
	}
	defer s.mu.Unlock()
	if age := time.Since(s.copied); !f.Still && age < idleInterval && (age < watchedInterval || s.wanted == nil) {
		return
	}
	s.frame.Image.Reset(f.Image.Format, f.Image.Width, f.Image.Height)
	copy(s.frame.Image.Pix, f.Image.Pix)
	s.frame.Alpha, s.frame.Still, s.frame.Preprocessed = slices.Clone(f.Alpha), f.Still, true
	s.result = pipeline.Result{
		Classes: r.Classes, Label: r.Label, Confidence: r.Confidence, Novelty: r.Novelty, Grid: r.Grid,
		Verdict: r.Verdict, Score: r.Score, PixelSize: r.PixelSize,
		Shares: slices.Clone(r.Shares), Regions: slices.Clone(r.Regions), Blocks: append(s.result.Blocks[:0], r.Blocks...),
	}
	s.copied, s.by = time.Now(), by
	s.changed()
}

func (s *screen) changed() {
	s.serial++
	s.encoded = nil
	if s.wanted != nil {
		close(s.wanted)
		s.wanted = nil
	}
}

// await waits a moment for a change, if the viewer has seen the last one.
func (s *screen) await(ctx context.Context, seen int) {
	s.mu.Lock()
	if s.serial != seen {
		s.mu.Unlock()
		return
	}
	if s.wanted == nil {
		s.wanted = make(chan struct{})
	}
	fresh := s.wanted
	s.mu.Unlock()
	select {
	case <-fresh:
	case <-ctx.Done():
	case <-time.After(250 * time.Millisecond):
	}
}

// relabel brings a frame that no other has followed, such as a picture, up to date with the model.
func (s *screen) relabel(l *teach.Labeller) error {
	if s.serial == 0 || s.by == l {
		return nil
	}
	var r pipeline.Result
	if err := l.Process(&r, &s.frame); err != nil {
		return err
	}
	s.result, s.by = r, l
	s.changed()
	return nil
}

// view returns the frame as JSON, or nil if there is none that the viewer has not seen.
func (s *screen) view(seen int, o *Options) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.serial == seen {
		if err := s.relabel(o.Teacher.Labeller()); err != nil {
			return nil, err
		}
	}
	if s.serial == seen || s.serial == 0 {
		return nil, nil
	}
	var err error
	if s.encoded == nil {
		const side, quality = 1280, 75
		v := newView(&s.result, s.by.Threshold)
		v.Serial = s.serial
		if v.JPEG, err = o.EncodeJPEG(reduce(&s.reduced, &s.frame.Image, side), quality); err == nil {
			s.encoded, err = json.Marshal(v)
		}
	}
	return s.encoded, err
}

// picture returns a copy of the frame's pixels, if there has been a frame.
func (s *screen) picture() (plugins.Image, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	img := s.frame.Image
	img.Pix = slices.Clone(img.Pix)
	return img, s.serial > 0
}

// addStill counts the frame as normal if it is a picture, which the stream does not repeat.
func (s *screen) addStill(n *teach.Normal, l *teach.Labeller) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.frame.Still {
		return nil
	}
	err := s.relabel(l)
	if err == nil {
		n.Add(&s.result)
	}
	return err
}
