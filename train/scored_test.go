package train

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"streamcode/classifier"
)

func TestShortlistsCalibrateAsAllScoresDo(t *testing.T) {
	const numClasses, numExamples, noise = 500, 1000, 0.3
	rng := rand.New(rand.NewPCG(1, 2))
	var all [][]float32
	var labels []int
	var short scored
	want := classifier.NewConfusion(numClasses)
	for i := range numExamples {
		scores, class := make([]float32, numClasses), i%numClasses
		for k := range scores {
			scores[k] = float32(noise * rng.NormFloat64())
		}
		scores[class]++
		best, _ := classifier.Best(scores)
		want[class][best]++
		all, labels = append(all, scores), append(labels, class)
		short = append(short, newShortlist(slices.Clone(scores), class))
	}
	assert.Len(t, short[0].scores, maxRivals+1)
	assert.Equal(t, want, short.confusion(numClasses))
	assert.InEpsilon(t, classifier.FitSharpness(all, labels), short.sharpness(), 0.05)
}
