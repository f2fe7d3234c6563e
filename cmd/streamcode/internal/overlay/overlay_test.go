package overlay

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/palette"
	"streamcode/internal/scan"
	"streamcode/pipeline"
	"streamcode/plugins"
)

func sample(width, height int) (*plugins.Image, *pipeline.Result) {
	img := new(plugins.Image)
	img.Reset(plugins.BGR, width, height)
	r := &pipeline.Result{Classes: []string{"bark", "soil", "gravel"}, Grid: img.Grid()}
	for i := range r.Grid.Len() {
		r.Blocks = append(r.Blocks, pipeline.Block{Label: pipeline.Label(i/7%4 - 1)})
	}
	for l := range pipeline.Label(4) {
		r.Shares = append(r.Shares, pipeline.Share{Label: l - 1, Fraction: 0.25})
	}
	return img, r
}

func TestDrawLeavesTheFrameAlone(t *testing.T) {
	for _, p := range []Painter{{Style: Labels}, {Style: Novelty}} {
		for _, size := range [][2]int{{32, 32}, {33, 700}, {700, 33}, {640, 481}} {
			img, r := sample(size[0], size[1])
			require.NotEqual(t, img.Pix, p.Draw(img, r).Pix)
			require.Equal(t, make([]byte, len(img.Pix)), img.Pix)
		}
	}
}

// A frameLog lists a file's name for each frame that is written.
type frameLog struct {
	mu    sync.Mutex
	names []string
}

type loggedVideo struct {
	*frameLog
	path string
}

func (v loggedVideo) Write(img *plugins.Image, _ time.Duration) error {
	return v.writePicture(v.path, img)
}
func (loggedVideo) Close() error { return nil }

func (l *frameLog) writePicture(path string, _ *plugins.Image) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.names = append(l.names, filepath.Base(path))
	return nil
}

func (l *frameLog) media() Media {
	return Media{
		Kind: func(path string) scan.Kind {
			return map[string]scan.Kind{".png": scan.Picture, ".jpg": scan.Picture, ".mp4": scan.Video}[filepath.Ext(path)]
		},
		WritePicture: l.writePicture,
		CreateVideo:  func(path string, _ *pipeline.Frame) (Video, error) { return loggedVideo{l, path}, nil },
	}
}

func TestSinkKeepsEveryFrame(t *testing.T) {
	img, r := sample(64, 64)
	for out, want := range map[string][]string{
		"o.png": {"o.png", "o-2.png", "o-000000.png", "o-000001.png"},
		"o.mp4": {"o.mp4", "o.mp4", "o-2.mp4", "o-2.mp4"},
		"o":     {"a.png.overlay.jpg", "a.png-2.overlay.jpg", "b.avi.overlay.mp4", "b.avi.overlay.mp4"},
	} {
		var log frameLog
		s := NewSink(filepath.Join(t.TempDir(), out), []string{"a.png", "b.avi"}, log.media())
		for _, f := range []pipeline.Frame{{Source: "a.png", Still: true}, {Source: "x/a.png", Still: true}, {Source: "b.avi"}, {Source: "b.avi", Index: 1}} {
			f.Image = *img
			require.NoError(t, s.Write(&f, r))
		}
		require.NoError(t, s.Close())
		require.ElementsMatch(t, want, log.names)
	}
}

func TestSinkNumbersFramesWithoutRememberingThem(t *testing.T) {
	img, r := sample(64, 64)
	var log frameLog
	s := NewSink(filepath.Join(t.TempDir(), "o.png"), nil, log.media())
	for _, index := range []int{0, 3, 0, 3, 3} {
		require.NoError(t, s.Write(&pipeline.Frame{Source: "b.avi", Index: index, Image: *img}, r))
	}
	require.NoError(t, s.Close())
	require.ElementsMatch(t, []string{"o-000000.png", "o-000003.png", "o-000000-2.png", "o-000003-2.png", "o-000003-3.png"}, log.names)
	require.Empty(t, s.paths.taken)
}

func TestEachPictureKeepsItsOwnPixels(t *testing.T) {
	s := newSaver(func(path string, img *plugins.Image) error {
		runtime.Gosched()
		assert.Equal(t, path, string(img.Pix))
		return nil
	})
	for i := range 100 {
		path := strconv.Itoa(i)
		require.NoError(t, s.start(path, plugins.Grid{}, func(canvas *plugins.Image) { canvas.Pix = append(canvas.Pix[:0], path...) }))
	}
	require.NoError(t, s.wait())
	require.LessOrEqual(t, len(s.canvases), runtime.GOMAXPROCS(0))
}

func TestAHugeCanvasIsNotKeptForSmallPictures(t *testing.T) {
	s := newSaver(func(string, *plugins.Image) error { return nil })
	for _, side := range []int{5000, 100} {
		require.NoError(t, s.start("", plugins.Grid{Width: side, Height: side}, func(canvas *plugins.Image) { canvas.Reset(plugins.BGR, side, side) }))
	}
	require.NoError(t, s.wait())
	require.Len(t, s.canvases, 1)
	require.Equal(t, 3*100*100, cap(s.canvases[0].Pix))
}

func TestAFailedPictureIsReportedOnce(t *testing.T) {
	for _, pictures := range []int{1, 1000} {
		s, started := newSaver(func(string, *plugins.Image) error { return io.ErrShortWrite }), 0
		var err error
		for ; started < pictures && err == nil; started++ {
			err = s.start("", plugins.Grid{}, func(*plugins.Image) {})
		}
		require.EqualError(t, errors.Join(err, s.wait()), io.ErrShortWrite.Error())
		require.LessOrEqual(t, started, runtime.GOMAXPROCS(0)+1)
	}
}

func TestTheLegendCoversNoPixelAndHoldsStill(t *testing.T) {
	img, r := sample(640, 480)
	for i := range r.Blocks {
		r.Blocks[i].Label = 1
	}
	var p Painter
	drawn := p.Draw(img, r)
	height, picture := drawn.Height, drawn.Pix[:len(img.Pix)]
	require.Greater(t, height, img.Height)
	require.True(t, bytes.Equal(bytes.Repeat(picture[:3], 640*480), picture))
	r.Shares = r.Shares[:1]
	require.Equal(t, height, p.Draw(img, r).Height)
}

func TestAnOutlineHasItsClassColour(t *testing.T) {
	img, r := sample(64, 64)
	r.Mask = pipeline.Mask{Grid: r.Grid, Cell: 32, Labels: []int16{0, 2, 0, 2}}
	drawn, colours := new(Painter).Draw(img, r), palette.Of(r.Classes)
	bark, gravel := colours[0], colours[2]
	require.Equal(t, []uint8{bark.B, bark.G, bark.R, gravel.B, gravel.G, gravel.R}, drawn.Pix[10*drawn.Stride()+3*31:][:6])
}

func BenchmarkDraw1080p(b *testing.B) {
	img, r := sample(1920, 1080)
	var p Painter
	for b.Loop() {
		p.Draw(img, r)
	}
}
