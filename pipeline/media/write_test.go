package media

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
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
