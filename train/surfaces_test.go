package train

import (
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/classifier"
	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/points"
)

// faint draws a grey level with a little noise.
func faint(level, noise float64, side int) surface {
	return func(specimen uint64) (img plugins.Image) {
		rng := rand.New(rand.NewPCG(specimen, 1))
		img.Reset(plugins.Grey, side, side)
		for i := range img.Pix {
			img.Pix[i] = uint8(min(max(math.Round(level+noise*rng.NormFloat64()), 0), 255))
		}
		return img
	}
}

func TestFeaturelessBlocksGetAClassOnlyIfItWasTaught(t *testing.T) {
	weave := func(specimen uint64) plugins.Image { // which is noise too, to a descriptor that ignores contrast
		return faint(128, 9, 128)(specimen)
	}
	textured := teach(t, dataset(3, weave, plain(1, 128)), quick(Accurate))
	for _, blank := range []surface{faint(0, 0, 96), faint(255, 0, 96), faint(128, 1, 96), faint(128, 2.5, 96)} {
		assert.Equal(t, []pipeline.Share{{Label: pipeline.Unknown, Fraction: 1}}, textured.label(blank(0)).Shares)
	}
	smooth := teach(t, dataset(3, faint(200, 1.5, 128), plain(1, 128)), quick(Accurate))
	smooth.recognises(faint(200, 1.5, 128), plain(1, 128))
	assert.Equal(t, pipeline.Unknown, smooth.label(faint(20, 1.5, 96)(0)).Label)
}

// framed puts a surface between bars.
func framed(s surface, level float64, x, y int) surface {
	return func(specimen uint64) plugins.Image {
		inner := s(specimen)
		img := faint(level, 0, inner.Width+2*max(x, y))(0)
		img.Width, img.Height = inner.Width+2*x, inner.Height+2*y
		img.Pix = img.Pix[:img.Width*img.Height]
		texture.Paste(&img, &inner, x, y)
		return img
	}
}

func TestBarsCountForNothing(t *testing.T) {
	l := teach(t, dataset(3, framed(plain(0, 128), 0, 0, 70), plain(1, 128)), quick(Fast))
	for _, s := range []surface{framed(plain(1, 160), 0, 0, 150), framed(plain(1, 160), 16, 150, 0), framed(plain(1, 160), 114, 45, 45)} {
		r := l.label(s(testSpecimen))
		assert.EqualValues(t, 1, r.Label)
		assert.Equal(t, pipeline.Empty, r.Blocks[0].Label)
		assert.Greater(t, r.Shares[0].Fraction, 0.8)
	}
	assert.Equal(t, pipeline.Unknown, l.label(faint(0, 0, 96)(0)).Label, "bars in training teach no class")

	belt := teach(t, dataset(3, faint(0, 0, 128), plain(1, 128)), quick(Fast))
	assert.EqualValues(t, 0, belt.label(framed(plain(1, 160), 0, 0, 64)(testSpecimen)).Blocks[0].Label, "a surface that was taught is no bar")
}

func TestAStripKeepsItsTexture(t *testing.T) {
	o := quick(Fast)
	o.Preprocessing.MaxSide = 256
	m := teach(t, dataset(1, plain(0, 256), plain(1, 256)), o)
	strip := texture.Draw(1, 64, 3000, testSpecimen)
	r, err := m.Label(&image.Gray{Pix: strip.Pix, Stride: 64, Rect: image.Rect(0, 0, 64, 3000)})
	require.NoError(t, err)
	assert.EqualValues(t, 1, r.Label)
	assert.Equal(t, strip.Grid(), r.Grid)
}

func TestAChangedExtractorIsNoticed(t *testing.T) {
	m := teach(t, dataset(1, plain(0, 64), plain(1, 64)), quick(Fast)).Model()
	path := filepath.Join(t.TempDir(), "m")
	require.NoError(t, m.Save(path))
	m, err := models.Load(path)
	require.NoError(t, err)
	_, err = pipeline.NewLabeller(m, pipeline.Options{Find: func(name string, s plugins.Settings) (plugins.Extractor, error) {
		e, err := pipeline.FindBuiltin(name, s)
		return brighter{e}, err
	}})
	assert.ErrorContains(t, err, "its output has changed")
}

type brighter struct{ plugins.Extractor }

func (e brighter) Extract(dst []float32, img *plugins.Image) error {
	changed := *img
	changed.Pix = slices.Clone(img.Pix)
	for i := range changed.Pix {
		changed.Pix[i] += 10
	}
	return e.Extractor.Extract(dst, &changed)
}

func TestARareClassIsRecalledBesideACommonOne(t *testing.T) {
	const dim, tests = 12, 300
	draw := func(seed uint64, counts ...int) *points.Set {
		set := &points.Set{
			Spec:    plugins.Spec{Name: points.Name, Version: "1", Pixels: plugins.Grey, Manifold: plugins.Euclidean, Size: dim, Points: 1},
			Classes: []string{"common", "rare"},
		}
		for class, count := range counts {
			rng := rand.New(rand.NewPCG(seed, uint64(class)))
			for range count {
				for range dim {
					set.Values = append(set.Values, float32(rng.NormFloat64()+0.8*float64(class)))
				}
				set.Labels = append(set.Labels, class)
			}
		}
		return set
	}
	recall := func(common int) (share float64) {
		const seeds = 8
		for seed := range uint64(seeds) {
			m, err := Points(t.Context(), draw(seed, common, 4), Options{Preset: Fast})
			require.NoError(t, err)
			l, err := points.NewLabeller(m, pipeline.NoUnknown)
			require.NoError(t, err)
			require.NoError(t, l.Label(t.Context(), draw(99, 0, tests).Values, func(a *points.Answer) error {
				share += float64(a.Class) / (tests * seeds)
				return nil
			}))
		}
		return share
	}
	even, uneven := recall(4), recall(200)
	assert.Greater(t, uneven, even-0.1)
}

func TestTheHeadlineIsTheMeanOverTheClasses(t *testing.T) {
	counts := classifier.Confusion{{26, 0, 0}, {2, 0, 0}}
	assert.Equal(t, 50.0, Summarise("pictures", []string{"a", "b"}, counts, counts).Pictures)
}

func TestOneTileStandsForItsWholeSurface(t *testing.T) {
	for _, other := range []surface{plain(1, 32), plain(1, 128)} {
		l := teach(t, dataset(1, plain(0, 32), other), quick(Fast))
		l.recognises(plain(0, 128), plain(1, 128))
		assert.Equal(t, pipeline.Unknown, l.label(faint(0, 0, 96)(0)).Label)
	}
}
