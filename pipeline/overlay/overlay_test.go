package overlay

import (
	"bytes"
	"image"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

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

func TestTintBlendsEveryPixelAlike(t *testing.T) {
	img := &plugins.Image{Format: plugins.BGR, Width: 19, Height: 1, Pix: bytes.Repeat([]byte{10, 100, 255}, 19)}
	tint(img, image.Rect(0, 0, 99, 99), alarm, opaque/2)
	require.Equal(t, bytes.Repeat([]byte{29, 74, 255}, 19), img.Pix)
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

// frameLog is a Video that lists a file's name for each frame.
type frameLog struct {
	names *[]string
	name  string
}

func (l frameLog) Write(*plugins.Image) error { *l.names = append(*l.names, l.name); return nil }
func (frameLog) Close() error                 { return nil }

func TestSinkKeepsEveryFrame(t *testing.T) {
	img, r := sample(64, 64)
	for out, want := range map[string][]string{
		"o.png": {"o.png", "o-2.png", "o-000000.png", "o-000001.png"},
		"o.mp4": {"o.mp4", "o.mp4", "o-2.mp4", "o-2.mp4"},
		"o":     {"a.png.overlay.jpg", "a.png-2.overlay.jpg", "b.avi.overlay.mp4", "b.avi.overlay.mp4"},
	} {
		var got []string
		s, err := NewSink(filepath.Join(t.TempDir(), out), []string{"a.png", "b.avi"}, Media{
			WritePicture: func(path string, m *plugins.Image) error { return frameLog{&got, filepath.Base(path)}.Write(m) },
			CreateVideo:  func(path string, _ *pipeline.Frame) (Video, error) { return frameLog{&got, filepath.Base(path)}, nil },
		})
		require.NoError(t, err)
		for _, f := range []pipeline.Frame{{Source: "a.png", Still: true}, {Source: "x/a.png", Still: true}, {Source: "b.avi"}, {Source: "b.avi", Index: 1}} {
			f.Image = *img
			require.NoError(t, s.Write(&f, r))
		}
		require.NoError(t, s.Close())
		require.Equal(t, want, got)
	}
}

func TestSinkNumbersFramesWithoutRememberingThem(t *testing.T) {
	img, r := sample(64, 64)
	var got []string
	s, err := NewSink(filepath.Join(t.TempDir(), "o.png"), nil, Media{
		WritePicture: func(path string, m *plugins.Image) error { return frameLog{&got, filepath.Base(path)}.Write(m) },
	})
	require.NoError(t, err)
	for _, index := range []int{0, 3, 0, 3, 3} {
		require.NoError(t, s.Write(&pipeline.Frame{Source: "b.avi", Index: index, Image: *img}, r))
	}
	require.Equal(t, []string{"o-000000.png", "o-000003.png", "o-000000-2.png", "o-000003-2.png", "o-000003-3.png"}, got)
	require.Empty(t, s.taken)
}

func TestSinkRefusesInputs(t *testing.T) {
	for _, out := range []string{"./a.png", "photos", "photos/b.png"} {
		_, err := NewSink(out, []string{"a.png", "photos/"}, Media{})
		require.ErrorContains(t, err, "input")
	}
}

func BenchmarkDraw1080p(b *testing.B) {
	img, r := sample(1920, 1080)
	var p Painter
	for b.Loop() {
		p.Draw(img, r)
	}
}
