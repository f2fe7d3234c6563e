package train

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// A surface draws the specimens of a class.
type surface func(specimen uint64) plugins.Image

const testSpecimen = 1000 // and up; training uses those from 0

func plain(kind, side int) surface {
	return func(specimen uint64) plugins.Image { return texture.Draw(kind, side, side, specimen) }
}

func tinted(s surface, blue, green, red float64) surface {
	return func(specimen uint64) plugins.Image { return texture.Tint(s(specimen), blue, green, red) }
}

func itemOf(class int, p Picture) Item {
	return Item{Class: class, Load: func() ([]Picture, error) { return []Picture{p}, nil }}
}

func dataset(pictures int, surfaces ...surface) (data Dataset) {
	for class, s := range surfaces {
		data.Classes = append(data.Classes, fmt.Sprint("class", class))
		for specimen := range pictures {
			data.Items = append(data.Items, itemOf(class, Picture{Image: s(uint64(specimen))}))
		}
	}
	return data
}

// quick keeps a preset's sample small.
func quick(p Preset) Options {
	p.Blocks = 2400
	return Options{Preset: p}
}

type taught struct {
	t *testing.T
	*pipeline.Labeller
}

func teach(t *testing.T, data Dataset, o Options) taught {
	t.Helper()
	if testing.Short() && o.Name != Fast.Name {
		t.Skip("too slow under emulation or the race detector")
	}
	m, err := Train(t.Context(), data, o)
	require.NoError(t, err)
	l, err := pipeline.NewLabeller(m, pipeline.Options{})
	require.NoError(t, err)
	return taught{t, l}
}

func (l taught) label(img plugins.Image) *pipeline.Result {
	r := new(pipeline.Result)
	require.NoError(l.t, l.Process(r, &pipeline.Frame{Image: img}))
	return r
}

// recognises checks a new specimen of each class: the frame, and most of its blocks.
func (l taught) recognises(surfaces ...surface) {
	l.t.Helper()
	for class, s := range surfaces {
		r := l.label(s(testSpecimen))
		assert.EqualValues(l.t, class, r.Label)
		assert.EqualValues(l.t, class, r.Shares[0].Label)
		assert.Greater(l.t, r.Shares[0].Fraction, 0.7)
	}
}

func TestEveryPresetLearnsFromOnePictureAClass(t *testing.T) {
	for _, preset := range Presets {
		t.Run(preset.Name, func(t *testing.T) {
			surfaces := []surface{plain(0, 192), plain(1, 192), plain(2, 192)}
			l := teach(t, dataset(1, surfaces...), quick(preset))
			l.recognises(surfaces...)
			assert.Equal(t, pipeline.Unknown, l.label(plain(4, 128)(0)).Label)
			assert.Equal(t, pipeline.Unknown, l.label(tinted(plain(4, 64), 0, 0, 0)(0)).Label, "a black frame")
			assert.Equal(t, "parts of pictures", l.Model().Card.HeldOut.On)
			assert.Greater(t, l.Model().Card.HeldOut.Blocks, 95.0)
		})
	}
}

func TestAmongManyClassesAPictureIsSurerThanItsBlocks(t *testing.T) {
	var surfaces []surface
	for kind := range 100 {
		surfaces = append(surfaces, plain(kind, 96))
	}
	o := Options{Preset: Fast}
	o.Blocks = 6000
	m := teach(t, dataset(3, surfaces...), o).Model()
	assert.Nil(t, m.Kernel)
	assert.Greater(t, m.Card.HeldOut.Pictures, m.Card.HeldOut.Blocks)
}

func TestOneTileAClassIsEnough(t *testing.T) {
	for _, preset := range Presets {
		m := teach(t, dataset(1, plain(0, 32), plain(1, 32)), quick(preset)).Model()
		assert.Nil(t, m.Card.HeldOut, "nothing could be held out")
		forced, err := pipeline.NewLabeller(m, pipeline.Options{Threshold: pipeline.NoUnknown})
		require.NoError(t, err)
		taught{t, forced}.recognises(plain(0, 96), plain(1, 96))
	}
}

func TestFlatPicturesTrain(t *testing.T) {
	black, white := tinted(plain(0, 96), 0, 0, 0), tinted(plain(0, 96), 999, 999, 999)
	for _, preset := range Presets {
		teach(t, dataset(3, black, white), quick(preset)).recognises(black, white)
	}
}

func TestBrightnessOrColourAloneTellsSurfacesApart(t *testing.T) {
	base := plain(1, 128)
	for _, preset := range []Preset{Accurate, Fast} {
		shades := []surface{tinted(base, 0.7, 0.7, 0.7), tinted(base, 1.1, 1.1, 1.1)}
		teach(t, dataset(1, shades...), quick(preset)).recognises(shades...)
	}
	hues := []surface{tinted(base, 1.2, 1, 0.92), tinted(base, 0.8, 1, 1.08)}
	teach(t, dataset(1, hues...), quick(Accurate)).recognises(hues...)
}

func TestGreyAndColourMix(t *testing.T) {
	grey := []surface{plain(0, 128), plain(1, 128)}
	colour := []surface{tinted(grey[0], 0.8, 1, 1.1), tinted(grey[1], 1.2, 1, 0.9)}
	inColour, inGrey := teach(t, dataset(3, colour...), quick(Accurate)), teach(t, dataset(3, grey...), quick(Accurate))
	assert.True(t, inColour.Model().Descriptor.Colour())
	assert.False(t, inGrey.Model().Descriptor.Colour())
	inColour.recognises(grey...)
	inGrey.recognises(colour...)
}

func TestModelsStandUpToACamera(t *testing.T) {
	surfaces := []surface{plain(0, 160), plain(1, 160), plain(2, 160)}
	// through turns each surface by an angle, changes its exposure and adds noise.
	through := func(degrees, gain, noise float64) (seen []surface) {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		for _, s := range surfaces {
			seen = append(seen, func(specimen uint64) plugins.Image {
				img, rng := s(specimen), rand.New(rand.NewPCG(1, 2))
				from, to := &image.Gray{Pix: img.Pix, Stride: 160, Rect: image.Rect(-80, -80, 80, 80)}, image.NewGray(image.Rect(-48, -48, 48, 48))
				draw.BiLinear.Transform(to, f64.Aff3{cos, sin, 0, -sin, cos, 0}, from, from.Rect, draw.Src, nil)
				for i, v := range to.Pix {
					to.Pix[i] = uint8(min(max(gain*float64(v)+noise*rng.NormFloat64(), 0), 255))
				}
				return plugins.Image{Format: plugins.Grey, Width: 96, Height: 96, Pix: to.Pix}
			})
		}
		return seen
	}
	teach(t, dataset(1, surfaces...), quick(Accurate)).recognises(through(8, 0.7, 3)...)

	o := quick(Accurate)
	o.Augmentation = Full
	teach(t, dataset(1, surfaces...), o).recognises(through(53, 1, 0)...)
}

func TestResumeKeepsAndAppliesTheSizeLimit(t *testing.T) {
	surfaces, o := []surface{plain(0, 256), plain(1, 256), plain(2, 256)}, quick(Fast)
	o.Preprocessing.MaxSide = 128
	o = Resume(teach(t, dataset(3, surfaces[:2]...), o).Model())
	o.Blocks = 2400
	m := teach(t, dataset(3, surfaces...), o)
	assert.Equal(t, 128, m.Model().MaxSide)
	for class, s := range surfaces {
		img := s(testSpecimen)
		r, err := m.Label(&image.Gray{Pix: img.Pix, Stride: 256, Rect: image.Rect(0, 0, 256, 256)})
		require.NoError(t, err)
		assert.EqualValues(t, class, r.Label)
		assert.Equal(t, 128, r.Grid.Width)
	}
}

// drawScratch draws a short bright line, and returns its mask.
func drawScratch(img *plugins.Image, specimen uint64) []uint8 {
	rng, mask := rand.New(rand.NewPCG(specimen, 9)), make([]uint8, len(img.Pix))
	x, y := rng.IntN(img.Width-50), rng.IntN(img.Height-20)
	for i := range 100 {
		at := (y+i/8+i%2)*img.Width + x + i/2
		img.Pix[at], mask[at] = 230, 1
	}
	return mask
}

func TestAClassThatShowsInPartOfEachPicture(t *testing.T) {
	good := plain(1, 160)
	scratched := func(specimen uint64) plugins.Image {
		img := good(specimen + 500)
		drawScratch(&img, specimen)
		return img
	}
	o := quick(Accurate)
	o.Blocks = 6000
	l := teach(t, dataset(24, good, scratched), o)
	right, marked := 0, [2]int{}
	for specimen := range uint64(20) {
		for class, s := range []surface{good, scratched} {
			r := l.label(s(testSpecimen + specimen))
			if r.Label == pipeline.Label(class) {
				right++
			}
			for _, block := range r.Blocks {
				if block.Label == 1 {
					marked[class]++
				}
			}
		}
	}
	assert.GreaterOrEqual(t, right, 37)
	assert.Less(t, marked[0], 15, "of 500 good blocks")
	assert.InDelta(t, 50, marked[1], 30, "two or three blocks a scratch")
}

func TestAMixedFrameTakesItsCommonestClass(t *testing.T) {
	l := teach(t, dataset(3, plain(0, 128), plain(1, 128), plain(2, 128), plain(3, 128)), quick(Accurate))
	for class := range 4 {
		img, other := plain(class, 160)(testSpecimen), texture.Draw((class+2)%4, 64, 160, testSpecimen)
		texture.Paste(&img, &other, 0, 0)
		r := l.label(img)
		assert.EqualValues(t, class, r.Label)
		assert.InDelta(t, 0.6, r.Confidence, 0.05)
	}
}

func TestMasksChooseTheBlocks(t *testing.T) {
	img, right := plain(0, 256)(0), plain(1, 256)(0)
	masks := [2][]uint8{make([]uint8, len(img.Pix)), make([]uint8, len(img.Pix))}
	for i := range img.Pix {
		if masks[i%256/128][i] = 1; i%256 >= 128 {
			img.Pix[i] = right.Pix[i]
		}
	}
	data := Dataset{Classes: []string{"left", "right"}, Items: []Item{itemOf(0, Picture{Image: img, Mask: masks[0]}), itemOf(1, Picture{Image: img, Mask: masks[1]})}}
	teach(t, data, quick(Fast)).recognises(plain(0, 128), plain(1, 128))
}

func TestOneClassFindsDefects(t *testing.T) {
	l, patch := teach(t, dataset(1, plain(2, 256)), quick(Accurate)), plain(3, 48)(0)
	for specimen := range 5 {
		img := plain(2, 320)(testSpecimen + uint64(specimen))
		assert.Empty(t, l.label(img).Regions)
		at := image.Pt(10+41*specimen, 250-53*specimen)
		texture.Paste(&img, &patch, at.X, at.Y)
		r := l.label(img)
		require.Len(t, r.Regions, 1)
		assert.True(t, at.Add(image.Pt(24, 24)).In(r.Regions[0].Box))
		assert.LessOrEqual(t, max(r.Regions[0].Box.Dx(), r.Regions[0].Box.Dy()), 128)
	}
}

func TestHeldOutScoreIsNotFlatteredByTraining(t *testing.T) {
	same := plain(0, 96)
	h := teach(t, dataset(24, same, func(s uint64) plugins.Image { return same(s + 500) }), quick(Accurate)).Model().Card.HeldOut
	assert.InDelta(t, 50, h.Blocks, 12)
	assert.Len(t, h.Confusions, 2)
}

func TestOnlyTheSeedChangesTheModel(t *testing.T) {
	file := func(threads int, seed uint64) []byte {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		o := quick(Accurate)
		o.Seed = seed
		data, err := teach(t, dataset(4, plain(0, 96), plain(1, 96)), o).Model().MarshalBinary()
		require.NoError(t, err)
		return data
	}
	first := file(1, 7)
	assert.True(t, slices.Equal(first, file(5, 7)))
	assert.False(t, slices.Equal(first, file(5, 8)))
}

func TestAHugeDatasetIsSampled(t *testing.T) {
	data := dataset(1, plain(0, 64), plain(1, 64))
	data.Items = slices.Repeat(data.Items, 50_000)
	assert.Equal(t, []int{100, 100}, teach(t, data, quick(Fast)).Model().Card.Pictures)
}

func TestBadData(t *testing.T) {
	data, o := dataset(2, plain(0, 64), plain(1, 64)), quick(Fast)
	data.Items[0].Load = func() ([]Picture, error) { return nil, errors.New("cut short") }
	data.Items[2] = itemOf(1, Picture{Image: plain(1, 20)(0)})
	var skipped []string
	o.Skipped = func(_ Item, err error) { skipped = append(skipped, err.Error()) }
	assert.Equal(t, []int{1, 1}, teach(t, data, o).Model().Card.Pictures)
	assert.Len(t, skipped, 2)

	data.Items = data.Items[:3]
	_, err := Train(t.Context(), data, o)
	assert.ErrorContains(t, err, `"class1" has no usable picture`)

	data.Classes[0] = models.Unknown
	_, err = Train(t.Context(), data, o)
	assert.ErrorContains(t, err, "at least two other classes")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Train(ctx, dataset(1, plain(0, 64)), o)
	assert.ErrorIs(t, err, context.Canceled)
}
