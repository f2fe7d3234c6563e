package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/train/sample"
)

func TestTheMarksAreThoseOfTheEmbeddedModel(t *testing.T) {
	text, err := os.ReadFile("../../../models/marks.tsv")
	require.NoError(t, err)
	photos, err := parseMarks(string(text))
	require.NoError(t, err)
	m, err := models.Embedded()
	require.NoError(t, err)
	assert.ElementsMatch(t, append(m.Classes, models.Unknown), classesOf(photos...))
	assert.Equal(t, credits, m.Card.Credits)
}

func TestMarksArePaintedInTenths(t *testing.T) {
	photos, err := parseMarks("# a comment\nmosaic.png\tgrey gravel 7,0,3,10 brick 0,0,3,5 0,9,1,1\t\tCC0\n")
	require.NoError(t, err)
	data, err := dataset(photos, "../../../samples")
	require.NoError(t, err)
	assert.Equal(t, []string{"brick", "gravel"}, data.Classes)
	assert.Len(t, data.Items, 2)
	scene, err := data.Scenes[0].Load()
	require.NoError(t, err)
	at := func(x, y int) int16 { return scene.Labels[y*scene.Image.Width+x] }
	assert.Equal(t, []int16{0, sample.NoClass, sample.NoClass, 0, 1}, []int16{at(287, 255), at(288, 255), at(0, 256), at(0, 511), at(672, 0)})

	_, err = dataset(photos, t.TempDir())
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestFlawedLinesAreRefused(t *testing.T) {
	for _, line := range []string{"a\tsky 0,0,1,1\t\t", "a\t0,0,1,1\t\tCC0", "a\tsky 5,0,6,1\t\tCC0", "a\tsky 0,0,1\t\tCC0"} {
		_, err := parseMarks("\n" + line)
		assert.ErrorContains(t, err, "line 2", line)
	}
}
