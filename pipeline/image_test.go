package pipeline_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/train"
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
	m.MaxSide, m.MinSide = 128, 0
	labeller, err := pipeline.NewLabeller(&m, pipeline.Options{})
	require.NoError(t, err)
	r, err := labeller.Label(image.NewGray(image.Rect(0, 0, 400, 200)))
	require.NoError(t, err)
	assert.Equal(t, [2]int{128, 64}, [2]int{r.Grid.Width, r.Grid.Height})

	_, err = labeller.Label(image.NewGray(image.Rect(0, 0, 8, 8)))
	assert.ErrorContains(t, err, "smaller than a block")
}

func TestAGreyModelTakesAPhotosLuma(t *testing.T) {
	data := train.Dataset{Classes: []string{"a", "b"}}
	for class := range data.Classes {
		data.Items = append(data.Items, train.Item{Class: class, Load: func() ([]train.Picture, error) {
			return []train.Picture{{Image: texture.Draw(class, 96, 96, 0)}}, nil
		}})
	}
	m, err := train.Train(t.Context(), data, train.Options{Preset: train.Fast})
	require.NoError(t, err)
	labeller, err := pipeline.NewLabeller(m, pipeline.Options{})
	require.NoError(t, err)

	photo := image.NewYCbCr(image.Rect(0, 0, 100, 70), image.YCbCrSubsampleRatio420)
	photo.Y, photo.Cb = texture.Draw(1, 100, 70, 1).Pix, bytes.Repeat([]byte{128}, len(photo.Cb))
	photo.Cr = photo.Cb
	part := photo.SubImage(image.Rect(3, 5, 99, 69))
	direct, err := labeller.Label(part)
	require.NoError(t, err)
	converted, err := labeller.Label(struct{ image.Image }{part})
	require.NoError(t, err)
	assert.Equal(t, converted.Blocks, direct.Blocks)
	assert.Equal(t, "b", direct.Name(direct.Label))
}

func BenchmarkLabelImage(b *testing.B) {
	m, err := models.Embedded()
	require.NoError(b, err)
	l, err := pipeline.NewLabeller(m, pipeline.Options{})
	require.NoError(b, err)
	for _, size := range []image.Point{{160, 120}, {1024, 768}, {4000, 3000}} {
		grey, box := texture.Draw(1, size.X, size.Y, 0), image.Rectangle{Max: size}
		photo, drawing := image.NewYCbCr(box, image.YCbCrSubsampleRatio420), image.NewRGBA(box)
		photo.Y, photo.Cb, photo.Cr = grey.Pix, grey.Pix[size.X:], grey.Pix[2*size.X:]
		draw.Draw(drawing, box, photo, image.Point{}, draw.Src)
		for _, img := range []image.Image{&image.Gray{Pix: grey.Pix, Stride: size.X, Rect: box}, photo, drawing} {
			b.Run(fmt.Sprintf("%dx%d/%T", size.X, size.Y, img), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					_, err := l.Label(img)
					require.NoError(b, err)
				}
			})
		}
	}
}
