package train

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/train/sample"
)

// reread returns m as its file gives it back.
func reread(t *testing.T, m *models.Model) *models.Model {
	file, err := m.MarshalBinary()
	require.NoError(t, err)
	m, err = models.Read(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	return m
}

func TestAClassNamedUnknownTeachesWhatIsNoClass(t *testing.T) {
	data := dataset(3, plain(0, 128), plain(1, 128), plain(2, 128))
	data.Classes[1] = "Unknown"
	l := teach(t, data, quick(Fast))
	m := reread(t, l.Model())
	assert.Equal(t, []string{"class0", "class2"}, m.Classes)
	l.recognises(plain(0, 128), plain(2, 128))
	assert.NotContains(t, l.label(plain(0, 128)(testSpecimen)).Tentative, pipeline.Label(0))
	assert.Equal(t, pipeline.Unknown, l.label(plain(1, 128)(testSpecimen)).Label)
	assert.Equal(t, pipeline.Unknown, l.label(plain(4, 128)(testSpecimen)).Label, "what is unlike all examples is unknown still")
	require.Len(t, m.Card.HeldOut.Classes, 3)
	assert.Greater(t, m.Card.HeldOut.Classes[2].Recall, 90.0)

	forced, err := pipeline.NewLabeller(m, pipeline.Options{Threshold: pipeline.NoUnknown})
	require.NoError(t, err)
	for _, b := range (taught{t, forced}).label(plain(1, 128)(testSpecimen)).Blocks {
		assert.Contains(t, []pipeline.Label{0, 1}, b.Label)
	}

	o := Resume(m)
	o.Blocks = 2400
	assert.Equal(t, pipeline.Unknown, teach(t, data, o).label(plain(1, 128)(testSpecimen)).Label)
}

func TestUnknownCanBeMarkedInScenes(t *testing.T) {
	const side = 96
	// A scene shows the three textures side by side, in an order that varies.
	draw := func(specimen uint64) sample.Marked {
		m := sample.Marked{Image: texture.Draw(0, 3*side, side, specimen), Labels: make([]int16, 3*side*side)}
		classAt := func(x int) int { return (x/side + int(specimen)) % 3 }
		for x := 0; x < 3*side; x += side {
			part := texture.Draw(classAt(x), side, side, specimen)
			texture.Paste(&m.Image, &part, x, 0)
		}
		for i := range m.Labels {
			m.Labels[i] = int16(classAt(i % (3 * side)))
		}
		return m
	}
	data := Dataset{Classes: []string{models.Unknown, "a", "b"}}
	for specimen := range uint64(6) {
		name, marked := string(rune('0'+specimen)), draw(specimen)
		data.Scenes = append(data.Scenes, sample.Scene{Name: name, Load: func() (sample.Marked, error) { return marked, nil }})
		for class := range data.Classes {
			item := itemOf(class, marked.Picture(class))
			item.Name = name
			data.Items = append(data.Items, item)
		}
	}
	o := quick(Fast)
	o.Augmentation = Full
	r := teach(t, data, o).label(draw(3 * testSpecimen).Image)
	middle := r.Blocks[9:18]
	assert.Equal(t, []string{"unknown", "a", "b"}, []string{r.Name(middle[1].Label), r.Name(middle[4].Label), r.Name(middle[7].Label)})
}

func TestAClassThatCannotBeLearnedSeldomSpeaks(t *testing.T) {
	data := dataset(6, plain(0, 128), plain(1, 128), plain(2, 128))
	for specimen := range uint64(6) { // the same texture as class 2
		data.Items = append(data.Items, itemOf(3, Picture{Image: plain(2, 128)(100 + specimen)}))
	}
	data.Classes = append(data.Classes, models.Unknown)
	o := quick(Fast)
	o.Precisions = map[string]float32{"class2": 0.8}
	l := teach(t, data, o)
	l.recognises(plain(0, 128), plain(1, 128))
	r := l.label(plain(2, 256)(testSpecimen))
	assert.Equal(t, pipeline.Unknown, r.Shares[0].Label)
	assert.Greater(t, r.Shares[0].Fraction, 0.9)
}

func TestLeastChanceReachesThePrecision(t *testing.T) {
	var claims []claim
	for i := range 100 { // right above a chance of 0.5, and wrong below
		claims = append(claims, claim{chance: float32(i) / 100, weight: 1, right: i >= 50})
	}
	assert.InDelta(t, 0.5, leastChance(claims, 0.9), 1e-6)
	assert.Zero(t, leastChance(claims, 0.4))
	assert.InDelta(t, 0.95, leastChance(claims[:2], 0.9), 1e-6, "two claims prove nothing")
}
