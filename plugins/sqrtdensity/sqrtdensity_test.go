package sqrtdensity

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/plugins"
	"streamcode/riemann"
)

func extract(t testing.TB, histograms string, img plugins.Image) []float32 {
	t.Helper()
	e, err := New(plugins.Settings{"histograms": histograms})
	require.NoError(t, err)
	points := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
	require.NoError(t, e.Extract(points, img.In(e.Spec().Pixels, new(plugins.Image))))
	return points
}

const everything = "patterns@1,patterns@4,ternary@1,ternary@2,gradients@1,gradients@4,brightness,colour"

func TestPointsLieOnTheSphere(t *testing.T) {
	grey := texture.Draw(3, 32, 32, 0)
	for _, img := range []plugins.Image{grey, texture.Tint(grey, 0, 0, 0), texture.Tint(grey, 99, 99, 99), texture.Tint(grey, 99, 0, 0), texture.Tint(grey, 0, 0, 99)} {
		point := extract(t, everything, img)
		assert.NoError(t, riemann.Sphere(len(point)).Check(riemann.Convert[float64](point)))
	}
}

func TestPatternsMatchADirectCount(t *testing.T) {
	img := texture.Draw(1, 32, 32, 0)
	steps := []int{1, 33, 32, 31, -1, -33, -32, -31}
	pixel := func(i int) int { return int(img.Pix[i]) }
	slope := func(i, step int) int { return max(pixel(i+step)-pixel(i-step), pixel(i-step)-pixel(i+step)) }
	var inner []int
	contrast := 0.0
	for i := range img.Pix {
		if min(i%32, i/32) > 0 && max(i%32, i/32) < 31 {
			inner, contrast = append(inner, i), contrast+float64(slope(i, 1)+slope(i, 32))/1800
		}
	}
	threshold := func(share float64) int { return int(share*contrast + 0.5) }
	arcWhere := func(holds func(k, step int) bool) (length, start int) {
		var ring uint8
		for k, step := range steps {
			if holds(k, step) {
				ring |= 1 << k
			}
		}
		return arc(ring)
	}
	for name, binOf := range map[string]func(i int) bin{
		"patterns": func(i int) bin {
			length, start := arcWhere(func(_, step int) bool { return pixel(i+step) > pixel(i) })
			return bin{length, start}
		},
		"ternary": func(i int) bin {
			brighter, _ := arcWhere(func(_, step int) bool { return pixel(i+step) > pixel(i)+threshold(0.5) })
			notDarker, _ := arcWhere(func(_, step int) bool { return pixel(i+step) >= pixel(i)-threshold(0.5) })
			return bin{brighter, notDarker}
		},
		"gradients": func(i int) bin {
			passed := 0
			for _, share := range []float64{0.6, 1.3, 2.6} {
				for _, step := range []int{1, 32} {
					if slope(i, step) > threshold(share) {
						passed++
					}
				}
			}
			// A tie goes to the second half of the ring.
			if _, start := arcWhere(func(k, step int) bool { return pixel(i+step)+k/4 > pixel(i-step) }); passed > 0 && start != anywhere {
				return bin{(passed + 1) / 2, start}
			}
			return bin{0, anywhere}
		},
	} {
		bins := patternKinds[name]().bins
		want := make([]float32, len(bins))
		for _, i := range inner {
			want[slices.Index(bins, binOf(i))]++
		}
		root(want, 900, 1)
		assert.Equal(t, want, extract(t, name+"@1", img), name)
	}
}

// Models depend on these, so they change only with the extractor's version.
func TestBinsKeepTheirOrder(t *testing.T) {
	var weighted float64
	for i, root := range extract(t, everything, texture.Tint(texture.Draw(1, 32, 32, 0), 0.7, 1, 0.9)) {
		weighted += float64(i*i%101) * float64(root)
	}
	assert.InDelta(t, 620.5397, weighted, 1e-3)
}

func TestOnlyTernaryPatternsIgnoreAQuarterTurn(t *testing.T) {
	img, turned := texture.Draw(2, 32, 32, 0), texture.Draw(0, 32, 32, 0)
	for i := range turned.Pix {
		turned.Pix[i] = img.Pix[i%32*32+31-i/32]
	}
	assert.Equal(t, extract(t, "ternary@1,ternary@2", img), extract(t, "ternary@1,ternary@2", turned))
	before, after := extract(t, "gradients@1", img), extract(t, "gradients@1", turned)
	assert.Len(t, before, 25)
	assert.NotEqual(t, before, after)
	assert.InDelta(t, slices.Max(before[1:]), slices.Max(after[1:]), 0.01)
}

func TestColourAndBrightnessLandInTheirBins(t *testing.T) {
	grey := texture.Draw(0, 32, 32, 0)
	fullest := func(histogram string, blue, green, red float64) int {
		point := extract(t, histogram, texture.Tint(grey, blue, green, red))
		return slices.Index(point, slices.Max(point))
	}
	assert.Equal(t, 12, fullest("colour", 1, 1, 1), "grey is the middle")
	assert.Equal(t, 4, fullest("colour", 0.1, 0.1, 1)/colourSide, "red is the last row")
	assert.Less(t, fullest("brightness", 0.3, 0.3, 0.3), fullest("brightness", 1, 1, 1))
}

func TestABlockIgnoresItsSurroundings(t *testing.T) {
	tile, frame := texture.Draw(1, 32, 32, 0), texture.Draw(2, 100, 70, 0)
	texture.Paste(&frame, &tile, 32, 32)
	alone := extract(t, everything, tile)
	assert.Equal(t, alone, extract(t, everything, frame)[5*len(alone):][:len(alone)])
}

func TestBadHistogramsAreNamed(t *testing.T) {
	for list, want := range map[string]string{"edges@1": "edges@1", "patterns@3": "scale"} {
		_, err := New(plugins.Settings{"histograms": list})
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkFullHD(b *testing.B) {
	img := texture.Draw(1, 1920, 1080, 0)
	e, err := New(nil)
	require.NoError(b, err)
	points := make([]float32, img.Grid().Len()*e.Spec().BlockLen())
	for b.Loop() {
		require.NoError(b, e.Extract(points, &img))
	}
}
