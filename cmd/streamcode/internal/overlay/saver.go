package overlay

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"streamcode/plugins"
)

// budgetPixels bounds the pictures that are being saved at one time. A larger
// one is saved alone.
const budgetPixels = 16 << 20

// A saver saves pictures on all cores, as that can take longer than labelling them.
type saver struct {
	save func(path string, img *plugins.Image) error
	room *semaphore.Weighted // in pixels

	mu       sync.Mutex
	canvases []*plugins.Image // that are free
	err      error            // the first
}

func newSaver(save func(string, *plugins.Image) error) *saver {
	return &saver{save: save, room: semaphore.NewWeighted(budgetPixels)}
}

// start waits for room, has draw make a picture of that size, and begins to
// save it. It fails if an earlier picture has.
func (s *saver) start(path string, size plugins.Grid, draw func(canvas *plugins.Image)) error {
	leastShare := budgetPixels / runtime.GOMAXPROCS(0) // so that no more are saved at once than there are cores
	share := int64(min(max(size.Width*size.Height, leastShare), budgetPixels))
	_ = s.room.Acquire(context.Background(), share) // which only a context can fail
	canvas, failed := s.takeCanvas()
	if failed {
		s.room.Release(share)
		return s.wait()
	}
	if int64(cap(canvas.Pix)) > 3*share { // or a few huge pictures would in time make every canvas huge
		canvas.Pix = nil
	}
	draw(canvas)
	go func() {
		defer s.room.Release(share)
		err := s.save(path, canvas)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.canvases = append(s.canvases, canvas)
		s.err = cmp.Or(s.err, err)
	}()
	return nil
}

// takeCanvas returns a free canvas or a new one, and whether a picture has failed.
func (s *saver) takeCanvas() (canvas *plugins.Image, failed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	canvas = new(plugins.Image)
	if last := len(s.canvases) - 1; last >= 0 {
		canvas, s.canvases = s.canvases[last], s.canvases[:last]
	}
	return canvas, s.err != nil
}

// wait returns when every picture is saved, with the first error if start has not had it.
func (s *saver) wait() error {
	_ = s.room.Acquire(context.Background(), budgetPixels)
	defer s.room.Release(budgetPixels)
	err := s.err
	s.err = nil
	return err
}
