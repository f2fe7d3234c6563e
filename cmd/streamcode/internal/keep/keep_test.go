package keep

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/cmd/streamcode/internal/event"
	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// encode writes every picture as a grey PNG of its bytes.
func encode(img *plugins.Image, _ string) ([]byte, error) {
	var file bytes.Buffer
	err := png.Encode(&file, &image.Gray{Pix: img.Pix, Stride: img.Stride(), Rect: image.Rect(0, 0, img.Stride(), img.Height)})
	return file.Bytes(), err
}

type bench struct {
	*testing.T
	Options
	warnings []string
	last     string
}

func newBench(t *testing.T) *bench {
	b := &bench{T: t}
	b.Options = Options{Folder: filepath.Join(t.TempDir(), "kept"), Limit: 1e9, Encode: encode}
	b.Warn = func(about string) { b.warnings = append(b.warnings, about) }
	return b
}

func (b *bench) open() *Store {
	s, err := Open(b.Options)
	require.NoError(b, err)
	return s
}

func (b *bench) add(s *Store, f *pipeline.Frame) string {
	b.last = NextID(b.last, time.Now())
	r := &pipeline.Result{Classes: []string{"good"}, Grid: f.Image.Grid(), Blocks: make([]pipeline.Block, f.Image.Grid().Len())}
	r.SetScore(2)
	s.Add(event.Event{Source: "belt", Kind: event.Defect, ID: b.last, Regions: []byte(`[{"box":[1,2,3,4]}]`)}, f, r)
	return b.last
}

// run adds n defects in a run of their own, and returns their IDs.
func (b *bench) run(n int) (ids []string) {
	s := b.open()
	defer s.Close()
	for range n {
		ids = append(ids, b.add(s, &pipeline.Frame{Image: texture.Draw(0, 64, 64, 0)}))
	}
	return ids
}

func (b *bench) names() (names []string) {
	found, err := os.ReadDir(b.Folder)
	require.NoError(b, err)
	for _, file := range found {
		names = append(names, file.Name())
	}
	return names
}

func TestTheUntouchedPictureIsTheWholeFrame(t *testing.T) {
	b := newBench(t)
	whole := texture.Draw(0, 128, 96, 0)
	f := &pipeline.Frame{Image: clone(&whole)}
	require.NoError(t, f.Preprocess(models.Preprocessing{Crop: image.Rect(10, 10, 74, 74)}))
	s := b.open()
	id := b.add(s, f)
	clear(f.Original().Pix) // as the pipeline recycles it
	s.Close()

	d, err := s.Get(id)
	require.NoError(t, err)
	require.Equal(t, []image.Rectangle{image.Rect(1, 2, 4, 6)}, d.Boxes())
	got, err := os.ReadFile(s.Path(id, d.Picture))
	require.NoError(t, err)
	want, _ := encode(&whole, "")
	require.Equal(t, want, got)
	require.FileExists(t, s.Path(id, Marked))
}

func TestListsAndReviewsOutlastARestart(t *testing.T) {
	b := newBench(t)
	ids := b.run(5)
	s := b.open()
	require.NoError(t, s.SetReview(ids[1], Fine))
	require.NoError(t, s.SetReview(ids[2], Confirmed))
	require.ErrorIs(t, s.SetReview("../"+ids[2], Fine), ErrNoDefect)
	before := s.Counts()
	s.Close()

	s = b.open()
	defer s.Close()
	require.Equal(t, Counts{Kept: 5, Fine: 1, Confirmed: 1, Bytes: before.Bytes, Limit: 1e9, Newest: ids[4]}, s.Counts())
	require.Equal(t, ids[4], s.List("", 1)[0].ID)
	page := s.List(ids[3], 2)
	require.Equal(t, []Review{Confirmed, Fine}, []Review{page[0].Review, page[1].Review})
	require.Empty(t, s.List(ids[0], 9))

	require.NoError(t, os.RemoveAll(filepath.Join(b.Folder, ids[4])))
	require.Len(t, s.List("", 9), 4)
	require.Equal(t, ids[3], s.Counts().Newest)
}

func TestTheOldestGoFirstAndOnlyOursGo(t *testing.T) {
	b := newBench(t)
	old := b.run(4)
	s := b.open()
	b.Limit = s.Counts().Bytes
	s.Close()
	foreign := []string{"20000101T000000.000000Z/picture.png", "notes.txt", old[0] + "/notes.txt", old[1] + "/" + Marked}
	for _, name := range append(foreign, hiddenPrefix+old[3]+"/left by a kill") {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(b.Folder, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(b.Folder, name), []byte("mine"), 0o666))
	}

	recent := b.run(6)
	require.Equal(t, slices.Concat([]string{"20000101T000000.000000Z"}, old[:2], recent[2:], []string{"notes.txt"}), b.names())
	for _, name := range foreign {
		require.FileExists(t, filepath.Join(b.Folder, name))
	}
	require.Empty(t, b.warnings)
}

func TestAFailureIsCountedAndToldOnce(t *testing.T) {
	b := newBench(t)
	kept := b.run(1)
	b.Limit = 10_000
	b.run(3)
	require.Equal(t, kept, b.names(), "what cannot fit must not cost an older defect")
	require.Equal(t, []string{"cannot keep defects, but inspection goes on: " + errTooLarge.Error(), "defects that could not be kept: 3"}, b.warnings)
}

func TestASlowDiskKeepsEveryDefectOfACamera(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		b.Encode = func(img *plugins.Image, extension string) ([]byte, error) {
			time.Sleep(stuckAfter / 4)
			return encode(img, extension)
		}
		// Each takes half of the queue.
		f := &pipeline.Frame{Image: texture.Draw(0, 32, 32, 0), Captured: time.Now()}
		f.File, _ = encode(&f.Image, "")
		f.File = append(f.File, make([]byte, queueBytes/2)...)
		s := b.open()
		for range 5 {
			b.add(s, f)
		}
		s.Close()
		require.Len(t, b.names(), 5)
	})
}

func TestAStuckDiskHoldsUpACameraOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		stuck := make(chan struct{})
		b.Encode = func(*plugins.Image, string) ([]byte, error) {
			<-stuck
			return nil, errors.New("the disk is gone")
		}
		s, f := b.open(), &pipeline.Frame{Image: texture.Draw(0, 32, 32, 0), Captured: time.Now()}
		for range queueLength + 10 {
			b.add(s, f)
		}
		require.Equal(t, stuckAfter, time.Since(f.Captured))
		require.Equal(t, 10, s.Counts().Unsaved)
		close(stuck)
		s.Close()
		require.Equal(t, queueLength+10, s.Counts().Unsaved)
	})
}

func TestIDsRiseWhenTheClockIsSetBack(t *testing.T) {
	now := time.Date(2027, 1, 2, 8, 15, 13, 0, time.UTC)
	require.Equal(t, "20270102T081513.000000Z", NextID("", now))
	require.Equal(t, "20270102T081513.000001Z", NextID(NextID("", now), now.Add(-time.Hour)))
}
