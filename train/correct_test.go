package train

import (
	"image/jpeg"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/pipeline"
)

func TestCorrectLearnsItsExamplesAndKeepsTheOtherClasses(t *testing.T) {
	for _, preset := range []Preset{Fast, Paper} {
		old := teach(t, dataset(3, plain(0, 160), plain(1, 160), plain(2, 160)), quick(preset)).Model()
		for _, name := range []string{"class2", "new"} {
			data := dataset(1, plain(3, 256))
			data.Classes[0] = name
			l := corrected(t, old, data)
			assert.Equal(t, old.Classes, l.Model().Classes[:3])
			for kind, want := range []string{"class0", "class1", "class2", name} {
				r := l.label(plain(kind, 160)(testSpecimen))
				assert.Equal(t, want, r.Name(r.Label), "%s, taught %s", preset.Name, name)
				assert.Greater(t, r.Shares[0].Fraction, 0.75, "%s, taught %s", preset.Name, name)
			}
		}
	}
}

func TestCorrectMendsAModelThatWasTaughtUnknown(t *testing.T) {
	data := dataset(3, plain(0, 160), plain(1, 160), plain(2, 160), plain(3, 160))
	data.Classes[3] = models.Unknown
	old := teach(t, data, quick(Fast)).Model()
	for _, name := range []string{"class1", "new"} {
		data := dataset(1, plain(3, 256))
		data.Classes[0] = name
		l := corrected(t, old, data)
		for kind, want := range []string{"class0", "class1", "class2", name} {
			r := l.label(plain(kind, 160)(testSpecimen))
			assert.Equal(t, want, r.Name(r.Label), "taught %s", name)
			assert.Greater(t, r.Shares[0].Fraction, 0.75, "%s, taught %s: %v", want, name, r.Shares)
		}
	}
}

func TestCorrectOverrulesTheEmbeddedModelOnlyNearItsExamples(t *testing.T) {
	old, err := models.Embedded()
	require.NoError(t, err)
	file, err := os.Open("../samples/palace/palace.jpg")
	require.NoError(t, err)
	defer file.Close()
	photo, err := jpeg.Decode(file)
	require.NoError(t, err)
	l, err := pipeline.NewLabeller(old, pipeline.Options{})
	require.NoError(t, err)
	before, err := l.Label(photo)
	require.NoError(t, err)

	for _, name := range []string{"snow", "new"} { // snow has the highest floor
		data := dataset(1, plain(3, 256))
		data.Classes[0] = name
		l := corrected(t, old, data)
		r := l.label(plain(3, 256)(testSpecimen))
		assert.Equal(t, name, r.Name(r.Label))
		assert.Greater(t, r.Shares[0].Fraction, 0.9, name)

		after, err := l.Label(photo)
		require.NoError(t, err)
		kept := 0
		for i, b := range after.Blocks {
			if b.Label == before.Blocks[i].Label {
				kept++
			}
		}
		assert.Greater(t, kept, len(after.Blocks)*95/100, name)

		far := 0 // blocks that are coded as before
		for i, b := range after.Prediction.Blocks {
			if was := before.Prediction.Blocks[i]; slices.Equal(b.Features.Features, was.Features.Features) {
				require.InDeltaSlice(t, was.Scores, b.Scores[:len(was.Scores)], 1e-3, "block %d, taught %s", i, name)
				far++
			}
		}
		assert.Positive(t, far, name)
	}
}

// corrected returns old with corrections, as its file gives it back.
func corrected(t *testing.T, old *models.Model, data Dataset) taught {
	o := Resume(old)
	o.Blocks = 1200
	m, err := Correct(t.Context(), data, o)
	require.NoError(t, err)
	l, err := pipeline.NewLabeller(reread(t, m), pipeline.Options{})
	require.NoError(t, err)
	return taught{t, l}
}
