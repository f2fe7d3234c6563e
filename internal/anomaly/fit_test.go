package anomaly

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"streamcode/internal/simd"
)

func TestTheLimitIsAQuantileOfAnExponentialTail(t *testing.T) {
	const width = 0.7
	rng, m := rand.New(rand.NewPCG(1, 2)), Model{Cells: 1000}
	for range 20000 {
		m.HeldOut = append(m.HeldOut, float32(2+width*rng.ExpFloat64()))
	}
	slices.Sort(m.HeldOut)
	for _, rate := range []float64{0.1, 0.02, 1e-5} {
		require.InEpsilon(t, 2-width*math.Log(rate), m.Limit(rate, m.Cells), 0.03)
		require.InDelta(t, m.Limit(rate/4, m.Cells), m.Limit(rate, 4*m.Cells), 1e-5, "a larger picture has more chances")
		require.Equal(t, m.Limit(rate, m.Cells), m.Limit(rate, m.Cells/4))
	}
}

func TestAScaledLimitDividesScores(t *testing.T) {
	require.InDelta(t, 1, Score(5, 5), 1e-6)
	require.InDelta(t, Score(7, 5)/3, Score(7, Scaled(5, 3)), 1e-6)
}

func TestPatchesOfTrainingAreAsSurprisingAsStandardNormals(t *testing.T) {
	const count = 800
	rng := rand.New(rand.NewPCG(1, 2))
	var patches []float32
	pixels := make([]float32, (simd.PatchDim+1)*count) // a run for each pixel of a patch; the last is zero
	var offsets patchOffsets
	for k := range offsets {
		offsets[k] = int32(k * count)
	}
	for i := range count {
		var walk float32 // so that the pixels are correlated, and not centred
		for k := range simd.PatchDim {
			walk += rng.Float32()
			patches = append(patches, walk)
			pixels[k*count+i] = walk
		}
	}
	surprises := make([]float32, count)
	simd.Surprise(surprises, pixels, &offsets, fitGaussian(patches))
	var mean float32
	for _, v := range surprises {
		mean += v / count
	}
	require.InEpsilon(t, simd.PatchDim, mean, 0.01)
}

func TestLogisticRegressionSeparatesByTheTellingFeature(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(count int, shift float64) (rows [][]float64) {
		for range count {
			rows = append(rows, []float64{shift + rng.NormFloat64(), rng.NormFloat64(), 1})
		}
		return rows
	}
	weights := logisticRegression(draw(200, 1), draw(4000, -1))
	require.Greater(t, weights[0], 0.8)
	require.InDelta(t, 0, floats.Norm(weights[1:], 2), 0.15, "noise has no weight, and neither has the size of a class")
}

func TestARunOfRepeatsOutlivesItsFirstPicture(t *testing.T) {
	good := []Good{{}, {Repeat: true}, {Repeat: true}, {}, {Repeat: true}}
	require.Equal(t, []Good{{}, {Repeat: true}, {}}, Without(good, []int{0, 3}))
}

func TestPlacesShareOutTheCells(t *testing.T) {
	for _, cols := range []int{8, placesPerSide, 25, 480} {
		require.Equal(t, cols, firstCell(placesPerSide, cols))
		for x := range cols {
			place := placeOf(image.Pt(x, 0), cols, 1)
			require.True(t, firstCell(place, cols) <= x && x < firstCell(place+1, cols))
		}
	}
}
