package pipeline

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/plugins"
)

func resized(src plugins.Image, box image.Rectangle, width, height int) (dst plugins.Image) {
	Resize(&dst, &src, box, image.Pt(width, height))
	return dst
}

func TestResizeWeighsPixelsByTheirAreas(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		src := texture.Draw(rng.IntN(5), 70, 50, 0)
		if rng.IntN(2) == 0 {
			src = texture.Tint(src, 0.5, 1, 2)
		}
		box := image.Rect(rng.IntN(30), rng.IntN(20), 31+rng.IntN(40), 21+rng.IntN(30))
		dst, channels := resized(src, box, 1+rng.IntN(90), 1+rng.IntN(60)), src.Format.Channels()
		overlap := func(i, newLen, j, oldLen int) float64 {
			scale := float64(oldLen) / float64(newLen)
			return max(min(float64(i+1)*scale, float64(j+1))-max(float64(i)*scale, float64(j)), 0) / scale
		}
		for range 20 {
			x, y, c := rng.IntN(dst.Width), rng.IntN(dst.Height), rng.IntN(channels)
			want := 0.0
			for v := range box.Dy() {
				for u := range box.Dx() {
					pixel := src.Pix[(box.Min.Y+v)*src.Stride()+(box.Min.X+u)*channels+c]
					want += overlap(x, dst.Width, u, box.Dx()) * overlap(y, dst.Height, v, box.Dy()) * float64(pixel)
				}
			}
			require.InDelta(t, want, dst.Pix[y*dst.Stride()+x*channels+c], 0.51)
		}
	}
}

func TestPreprocessActsOnceAndKeepsTheSourcesGeometry(t *testing.T) {
	img := texture.Draw(0, 400, 200, 0)
	before := slices.Clone(img.Pix)
	p := models.Preprocessing{MaxSide: 200, Crop: image.Rect(100, 40, 300, 200), Scale: 1.5}
	for still, want := range map[bool]plugins.Grid{true: {Width: 150, Height: 120}, false: {Width: 300, Height: 240}} {
		f := Frame{Image: img, Alpha: slices.Repeat([]uint8{9}, len(img.Pix)), Still: still}
		require.NoError(t, f.Preprocess(p))
		require.NoError(t, f.Preprocess(p))
		assert.Equal(t, want, f.Image.Grid())
		assert.Equal(t, slices.Repeat([]uint8{9}, len(f.Image.Pix)), f.Alpha)
		assert.Equal(t, p.Crop, f.InSource(image.Rect(0, 0, want.Width, want.Height)))
	}
	assert.Equal(t, before, img.Pix)
	assert.ErrorContains(t, (&Frame{Image: texture.Draw(0, 64, 64, 0)}).Preprocess(p), "the crop does not fit")
}

func BenchmarkResize(b *testing.B) {
	grey := texture.Draw(0, 1920, 1080, 0)
	for _, src := range []plugins.Image{grey, texture.Tint(grey, 1, 1, 1)} {
		for _, width := range []int{960, 1024} {
			b.Run(fmt.Sprint(src.Format, width), func(b *testing.B) {
				var dst plugins.Image
				for b.Loop() {
					Resize(&dst, &src, image.Rect(0, 0, 1920, 1080), image.Pt(width, width*9/16))
				}
			})
		}
	}
}
