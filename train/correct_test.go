package train

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
)

func TestCorrectLearnsItsExamplesAndKeepsTheOtherClasses(t *testing.T) {
	for _, preset := range []Preset{Fast, Paper} {
		old := teach(t, dataset(3, plain(0, 160), plain(1, 160), plain(2, 160)), quick(preset)).Model()
		for _, name := range []string{"class2", "new"} {
			data := dataset(1, plain(3, 256))
			data.Classes[0] = name
			o := Resume(old)
			o.Blocks = 1200
			m, err := Correct(t.Context(), data, o)
			require.NoError(t, err)
			assert.Equal(t, old.Classes, m.Classes[:3])

			l, err := pipeline.NewLabeller(m, pipeline.Options{})
			require.NoError(t, err)
			for kind, want := range []string{"class0", "class1", "class2", name} {
				r := taught{t, l}.label(plain(kind, 160)(testSpecimen))
				assert.Equal(t, want, r.Name(r.Label), "%s, taught %s", preset.Name, name)
				assert.Greater(t, r.Shares[0].Fraction, 0.75, "%s, taught %s", preset.Name, name)
			}
		}
	}
}
