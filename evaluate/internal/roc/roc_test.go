package roc

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAUROCIsTheShareOfPairsInOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var good, flawed []float64
	var pixels Pixels
	for range 200 { // with many ties
		good, flawed = append(good, float64(1+rng.IntN(30))/10), append(flawed, float64(10+rng.IntN(30))/10)
		pixels.Add([]float32{float32(good[len(good)-1]), float32(flawed[len(flawed)-1])}, []int32{0, 7})
	}
	var inOrder float64
	for _, g := range good {
		for _, f := range flawed {
			if f > g {
				inOrder++
			} else if f == g {
				inOrder += 0.5
			}
		}
	}
	assert.InDelta(t, inOrder/200/200, OfScores(good, flawed).Area(1), 1e-9)
	assert.InDelta(t, inOrder/200/200, pixels.Curve().Area(1), 1e-9)
	assert.Nil(t, OfScores(good, nil))
}

func TestPROWeighsEachFlawAlike(t *testing.T) {
	sizes := FlawSizes([]uint8{
		1, 1, 0, 0, 1,
		0, 0, 1, 0, 0,
	}, 5)
	assert.Equal(t, []int32{3, 3, 0, 0, 1, 0, 0, 3, 0, 0}, sizes)
	var pixels Pixels
	// The large flaw is found at once, and the small one after one good pixel in six.
	pixels.Add([]float32{9, 9, 5, 1, 4, 1, 1, 9, 1, 1}, sizes)
	assert.InDelta(t, (0.5/6+0.3-1.0/6)/0.3, pixels.PerRegionCurve().Area(0.3), 1e-9)
	assert.InDelta(t, 0.75/6+5.0/6, pixels.Curve().Area(1), 1e-9)
}
