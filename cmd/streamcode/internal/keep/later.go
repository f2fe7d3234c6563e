package keep

import (
	"image"

	"streamcode/internal/output"
	"streamcode/pipeline"
)

// A LaterView says which frame the file Later holds, and where the defect is in it.
type LaterView struct {
	Frame int    `json:"frame"`
	Box   [4]int `json:"box"` // x, y, width and height in the source's pixels
}

// AddLater gives a defect that was added a second frame, which shows more of it
// in these regions. It never waits: if the queue is full, the defect stays as it is.
func (s *Store) AddLater(id string, f *pipeline.Frame, regions []pipeline.Region) {
	size := len(f.Original().Pix)
	if !s.queue.tryReserve(size) {
		return
	}
	var box image.Rectangle
	for _, region := range regions {
		box = box.Union(f.InSource(region.Box))
	}
	view := &LaterView{Frame: f.Index, Box: [4]int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()}}
	img := clone(f.Original())
	s.queue.add(size, func() {
		if file, err := s.options.Encode(&img, ".jpg"); err == nil {
			_ = s.writeLater(id, view, file) // the defect is whole without it
		}
	})
}

// writeLater writes the picture before the record that lists it.
func (s *Store) writeLater(id string, view *LaterView, file []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	d, err := s.read(id)
	if err != nil {
		return err
	}
	before := d.bytes()
	d.Later, d.Sizes[Later] = view, int64(len(file))
	if d.bytes() > s.options.Limit {
		return errTooLarge
	}
	if err := s.shrink(s.options.Limit - (d.bytes() - before)); err != nil {
		return err
	}
	if err := s.guard.WriteFile(output.Kept, s.Path(id, Later), file); err != nil {
		return err
	}
	return s.rewrite(&d)
}
