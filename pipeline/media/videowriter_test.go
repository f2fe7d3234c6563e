package media

import (
	"image"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
	"streamcode/pipeline/media/internal/av"
	"streamcode/plugins"
)

func TestVideoIsWrittenWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	odd := new(plugins.Image)
	odd.Reset(plugins.Grey, 95, 63)
	for y := range odd.Height {
		copy(odd.Pix[y*odd.Width:][:odd.Width], greyScene(t).Pix[y*sceneWidth:])
	}
	for ext := range containers {
		path := "a" + ext
		w, err := CreateVideo(path, 12.5)
		require.NoError(t, err)
		for _, img := range []*plugins.Image{odd, scene(), odd} {
			require.NoError(t, w.Write(img, 0))
		}
		assert.NoFileExists(t, path)
		require.NoError(t, w.Close())

		w, err = CreateVideo(path, 25)
		require.NoError(t, err)
		require.NoError(t, w.Write(scene(), 0))
		require.Error(t, w.Write(new(plugins.Image), 0))
		require.NoError(t, w.Close(), "which keeps the earlier file")

		v, err := OpenVideo(path, Options{})
		require.NoError(t, err)
		assert.InDelta(t, 12.5, v.Rate(), 0.01, ext)
		frames := drain(t, v)
		require.Equal(t, 2, frames[len(frames)-1].Index, ext)
		requireAlike(t, greyScene(t), &frames[2].Image, 5)
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, left, len(containers))
}

func TestEveryEncoderKeepsTheColours(t *testing.T) {
	t.Chdir(t.TempDir())
	for ext, c := range containers {
		for _, encoder := range c.encoders {
			if !encoder.Available() {
				continue
			}
			w, err := CreateVideo("a"+ext, 30000.0/1001)
			require.NoError(t, err)
			w.encoder = encoder
			for range 20 {
				require.NoError(t, w.Write(scene(), 0))
			}
			require.NoError(t, w.Close())
			frames := drain(t, Open([]string{"a" + ext}, Options{Colour: true}))
			require.Equal(t, 19, frames[len(frames)-1].Index, encoder.Name)
			assert.InDelta(t, 0.334, frames[10].Time.Seconds(), 0.001, encoder.Name)
			requireAlike(t, scene(), &frames[19].Image, 4)
		}
	}
}

func TestAVideoMayBeTinyAndOfAnyRate(t *testing.T) {
	t.Chdir(t.TempDir())
	var block plugins.Image
	block.Reset(plugins.BGR, plugins.BlockSize, plugins.BlockSize)
	for ext := range containers {
		for _, rate := range []float64{1e-6, 0.01, 1, 240, 5000} {
			w, err := CreateVideo("a"+ext, rate)
			require.NoError(t, err)
			for range 20 {
				require.NoError(t, w.Write(&block, 0), "%s at %g", ext, rate)
			}
			require.NoError(t, w.Close(), "%s at %g", ext, rate)
			frames := drain(t, Open([]string{"a" + ext}, Options{}))
			require.NoError(t, frames[len(frames)-1].Err, "%s at %g", ext, rate)
			require.Equal(t, 19, frames[len(frames)-1].Index, "%s at %g", ext, rate)
		}
	}
}

func TestAVideoKeepsItsFramesTimes(t *testing.T) {
	t.Chdir(t.TempDir())
	const start = 5 * time.Second
	times := []time.Duration{0, 40 * time.Millisecond, 80 * time.Millisecond, 2 * time.Second, 2400 * time.Millisecond}
	for ext := range containers {
		w, err := CreateVideo("a"+ext, 25)
		require.NoError(t, err)
		for _, at := range times {
			require.NoError(t, w.Write(scene(), start+at))
		}
		require.NoError(t, w.Close())
		var got []time.Duration
		for _, f := range drain(t, Open([]string{"a" + ext}, Options{})) {
			got = append(got, f.Time)
		}
		assert.Equal(t, times, got, ext)
	}
}

func TestAFullDiskIsAnError(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	w, err := av.Create("/dev/full", "avi", mjpeg, image.Pt(64, 64), 25)
	if err == nil {
		defer w.Close()
		err = w.Finish()
	}
	assert.ErrorIs(t, err, syscall.ENOSPC)
}

// BenchmarkVideoWriter writes a 1080p pan over the sample picture.
func BenchmarkVideoWriter(b *testing.B) {
	var sample pipeline.Frame
	require.NoError(b, ReadPicture("../../samples/mosaic.png", Options{Colour: true}, &sample))
	tile := sample.Image.In(plugins.BGR, new(plugins.Image))
	var strip plugins.Image
	strip.Reset(plugins.BGR, 1920, 1080+tile.Height)
	for y := range strip.Height {
		for row := strip.Pix[y*strip.Stride():][:strip.Stride()]; len(row) > 0; {
			row = row[copy(row, tile.Pix[y%tile.Height*tile.Stride():][:tile.Stride()]):]
		}
	}
	for _, ext := range []string{".mp4", ".webm", ".avi"} {
		b.Run(ext[1:], func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "a"+ext)
			w, err := CreateVideo(path, 30)
			require.NoError(b, err)
			for i := 0; b.Loop(); i++ {
				pix := strip.Pix[2*i%tile.Height*strip.Stride():][:1080*strip.Stride()]
				require.NoError(b, w.Write(&plugins.Image{Format: plugins.BGR, Width: 1920, Height: 1080, Pix: pix}, 0))
			}
			require.NoError(b, w.Close())
			b.ReportMetric(float64(len(content(b, path)))/1000/float64(b.N), "kB/frame")
		})
	}
}
