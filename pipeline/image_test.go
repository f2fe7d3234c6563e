package pipeline_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/pipeline"
)

func TestSetImageKeepsColourAndOpacityOfAPart(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 4, 4))
	img.SetNRGBA(1, 2, color.NRGBA{10, 20, 30, 255})
	img.SetNRGBA(2, 2, color.NRGBA{200, 100, 50, 128})
	var f pipeline.Frame
	f.SetImage(img.SubImage(image.Rect(1, 2, 3, 3)))
	assert.Equal(t, []uint8{30, 20, 10, 50, 100, 200}, f.Image.Pix)
	assert.Equal(t, []uint8{255, 128}, f.Alpha)

	f.SetImage(img.SubImage(image.Rect(1, 2, 2, 3)))
	assert.Equal(t, []uint8{30, 20, 10}, f.Image.Pix)
	assert.Nil(t, f.Alpha)
}

func TestLabelFollowsTheModelsSize(t *testing.T) {
	embedded, err := models.Embedded()
	require.NoError(t, err)
	m := *embedded
	m.MaxSide = 128
	labeller, err := pipeline.NewLabeller(&m, pipeline.Options{})
	require.NoError(t, err)
	r, err := labeller.Label(image.NewGray(image.Rect(0, 0, 400, 200)))
	require.NoError(t, err)
	assert.Equal(t, [2]int{128, 64}, [2]int{r.Grid.Width, r.Grid.Height})

	_, err = labeller.Label(image.NewGray(image.Rect(0, 0, 8, 8)))
	assert.ErrorContains(t, err, "smaller than a block")
}
