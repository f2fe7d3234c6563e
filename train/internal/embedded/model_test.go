package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

// label returns what the embedded model makes of a frame of video.
func label(t *testing.T, img plugins.Image, threshold float64) *pipeline.Result {
	m, err := models.Embedded()
	require.NoError(t, err)
	l, err := pipeline.NewLabeller(m, pipeline.Options{Threshold: threshold})
	require.NoError(t, err)
	r := new(pipeline.Result)
	require.NoError(t, l.Process(r, &pipeline.Frame{Image: img}))
	return r
}

func TestFaintNoiseIsUnknown(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, level := range []float64{30, 128, 200} {
		noise := draw(func(_, _ float64) float64 { return level + 2*rng.NormFloat64() }, 0)
		assert.Equal(t, pipeline.Unknown, label(t, noise.Image, 1).Label, level)
	}
}

func TestGreyCloseUpsAreNamed(t *testing.T) {
	for sample, want := range map[string]string{"grass": "vegetation", "gravel": "gravel"} {
		var f pipeline.Frame
		require.NoError(t, media.ReadPicture("../../../samples/surfaces/"+sample+"/left.png", media.Options{}, &f))
		r := label(t, f.Image, pipeline.NoUnknown)
		assert.Equal(t, want, r.Name(r.Label))
	}
	r := label(t, draw(weave(rand.New(rand.NewPCG(1, 1))), 0).Image, pipeline.NoUnknown)
	assert.Equal(t, "fabric", r.Name(r.Label))
}

func TestVideoIsReducedLikePictures(t *testing.T) {
	var img plugins.Image
	img.Reset(plugins.BGR, 1920, 1080)
	assert.Equal(t, plugins.Grid{Width: 640, Height: 360}, label(t, img, 1).Grid)
}
