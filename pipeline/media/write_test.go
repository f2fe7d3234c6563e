package media

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
	"streamcode/plugins"
)

func TestPictureIsWrittenAsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, ext := range append([]string{".PNG"}, pictureExtensions...) {
		require.NoError(t, WritePicture("a"+ext, scene()))
		requireAlike(t, scene(), &read(t, "a"+ext, Options{Colour: true}).Image, 2)
	}
	assert.ErrorContains(t, WritePicture("a.txt", scene()), ".png")
	assert.ErrorContains(t, WritePicture("missing/a.png", scene()), "no such file")

	data, err := EncodeJPEG(greyScene(t), 90)
	require.NoError(t, err)
	var f pipeline.Frame
	require.NoError(t, DecodePicture(data, Options{}, &f))
	requireAlike(t, greyScene(t), &f.Image, 2)
}

func TestVideoIsWrittenWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	odd := new(plugins.Image)
	odd.Reset(plugins.Grey, 95, 63)
	for y := range odd.Height {
		copy(odd.Pix[y*odd.Width:][:odd.Width], greyScene(t).Pix[y*sceneWidth:])
	}
	for ext := range videoCodecs {
		path := "a" + ext
		w, err := CreateVideo(path, 12.5)
		require.NoError(t, err)
		for _, img := range []*plugins.Image{odd, scene(), odd} {
			require.NoError(t, w.Write(img))
		}
		assert.NoFileExists(t, path)
		require.NoError(t, w.Close())

		w, err = CreateVideo(path, 25)
		require.NoError(t, err)
		require.NoError(t, w.Write(scene()))
		w.Discard()
		require.NoError(t, w.Close())

		v, err := OpenVideo(path, Options{})
		require.NoError(t, err)
		assert.InDelta(t, 12.5, v.Rate(), 0.01, ext)
		frames := drain(t, v)
		require.Equal(t, 2, frames[len(frames)-1].Index, ext)
		requireAlike(t, greyScene(t), &frames[2].Image, 5)
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, left, len(videoCodecs))
}
