package serve

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"time"

	"streamcode/cmd/streamcode/internal/teach"
	"streamcode/internal/quote"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

const (
	// How often a screen copies a frame: while someone watches, and while nobody does.
	watchedInterval, idleInterval = 60 * time.Millisecond, time.Second
	// viewerWait is how long a viewer waits for a new frame, before it asks again.
	viewerWait = 250 * time.Millisecond

	previewSide, previewQuality, previewMaskSide = 1280, 75, 960
)

// A preview is a frame for the page.
type preview struct {
	Source  string `json:"source"` // the feed's ID
	Name    string `json:"name"`
	Picture *int   `json:"picture,omitempty"` // its number in the album
	Serial  string `json:"serial"`            // which no other preview has, in any run
	Error   string `json:"error,omitempty"`   // why there is no view

	View view   `json:"view,omitzero"`
	JPEG []byte `json:"jpeg,omitempty"`
}

// A screen holds a recent frame of a source. The stream pays only for a copy now
// and then. Viewers reduce and encode it, once for all of them.
type screen struct {
	mu      sync.Mutex
	wanted  chan struct{} // made by a viewer who waits, and closed by the next change
	copied  time.Time
	frame   pipeline.Frame
	by      *teach.Labeller // nil until there is a frame
	preview preview         // without its JPEG
	reduced plugins.Image
	encoded []byte // the preview, once someone has asked for it
}

// offer copies a frame if one is due, as the first that fails always is. No video waits for a viewer.
func (s *screen) offer(f *pipeline.Frame, r *pipeline.Result, by *teach.Labeller, picture *int) {
	if f.Still {
		s.mu.Lock()
	} else if !s.mu.TryLock() {
		return
	}
	defer s.mu.Unlock()
	age := time.Since(s.copied)
	startsToFail := r.Verdict == pipeline.Fail && s.preview.View.Verdict != pipeline.Fail
	due := age >= idleInterval || age >= watchedInterval && s.wanted != nil
	if !f.Still && !startsToFail && !due {
		return
	}
	s.frame.Image.Reset(f.Image.Format, f.Image.Width, f.Image.Height)
	copy(s.frame.Image.Pix, f.Image.Pix)
	s.frame.Alpha, s.frame.Still, s.frame.Preprocessed = slices.Clone(f.Alpha), f.Still, true
	s.frame.Width, s.frame.Height, s.frame.Crop = f.Width, f.Height, f.Crop
	s.preview.Name, s.preview.Picture = quote.Printable(f.Source), picture
	s.copied = time.Now()
	s.show(r, by)
}

func (s *screen) show(r *pipeline.Result, by *teach.Labeller) {
	s.preview.View.set(r, by, previewMaskSide)
	s.preview.Serial = strconv.FormatInt(time.Now().UnixNano(), 36)
	s.by, s.encoded = by, nil
	if s.wanted != nil {
		close(s.wanted)
		s.wanted = nil
	}
}

// await waits a moment for a change, unless there is a preview that the viewer has not seen.
func (s *screen) await(ctx context.Context, seen string) {
	s.mu.Lock()
	if s.by != nil && s.preview.Serial != seen {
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
	case <-time.After(viewerWait):
	}
}

// encode returns the preview as JSON, or nil if there is none that the viewer has not seen.
// A frame that no other has followed, such as a picture, is kept up to date with the model.
func (s *screen) encode(seen string, l *teach.Labeller) (data []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.by == nil || s.preview.Serial == seen && s.by == l {
		return nil, nil
	}
	if s.by != l {
		var r pipeline.Result
		if err := l.Process(&r, &s.frame); err != nil {
			return nil, err
		}
		s.show(&r, l)
	}
	if s.encoded == nil {
		s.encoded, err = s.preview.encode(&s.frame.Image, &s.reduced)
	}
	return s.encoded, err
}

// encode returns p as JSON, with a picture that it reduces in buffer.
func (p preview) encode(img, buffer *plugins.Image) (data []byte, err error) {
	if p.JPEG, err = media.EncodeJPEG(reduce(buffer, img, previewSide), previewQuality); err != nil {
		return nil, err
	}
	return json.Marshal(p)
}

// copyFrame returns a copy of the frame, or nil if there has been none.
func (s *screen) copyFrame() *pipeline.Frame {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.by == nil {
		return nil
	}
	f := s.frame
	f.Image.Pix = slices.Clone(f.Image.Pix)
	return &f
}
