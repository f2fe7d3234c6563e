package train

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/classifier"
	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
	"streamcode/train/sample"
)

// compose draws a scene in which each pixel shows the surface that classAt gives it.
func compose(surfaces []surface, specimen uint64, classAt func(x, y int) int) sample.Marked {
	const width, height = 250, 203 // no multiple of a block, or of a cell
	var pictures []plugins.Image
	for _, s := range surfaces {
		pictures = append(pictures, s(specimen))
	}
	scene := sample.Marked{Labels: make([]int16, width*height)}
	scene.Image.Reset(pictures[0].Format, width, height)
	channels := scene.Image.Format.Channels()
	for i := range scene.Labels {
		x, y := i%width, i/width
		from := &pictures[classAt(x, y)]
		scene.Labels[i] = int16(classAt(x, y))
		copy(scene.Image.Pix[i*channels:][:channels], from.Pix[(y*from.Width+x)*channels:])
	}
	return scene
}

func sceneDataset(count int, draw func(specimen uint64) sample.Marked) Dataset {
	data := Dataset{Classes: []string{"first", "second"}}
	for i := range count {
		scene, name := draw(uint64(i)), fmt.Sprint(i)
		data.Scenes = append(data.Scenes, sample.Scene{Name: name, Load: func() (sample.Marked, error) { return scene, nil }})
		for class := range data.Classes {
			item := itemOf(class, scene.Picture(class))
			item.Name = name
			data.Items = append(data.Items, item)
		}
	}
	return data
}

// scoreMask returns the confusion of a scene's pixels. It checks that the rest of
// the result agrees with the mask, and is the same if no mask is asked for.
func scoreMask(t *testing.T, m *models.Model, scene sample.Marked, classes int) classifier.Confusion {
	t.Helper()
	var results [2]pipeline.Result
	for i, masks := range []bool{true, false} {
		l, err := pipeline.NewLabeller(m, pipeline.Options{Masks: masks})
		require.NoError(t, err)
		require.NoError(t, l.Process(&results[i], &pipeline.Frame{Image: scene.Image, Still: true}))
	}
	r := &results[0]
	require.Equal(t, r.Blocks, results[1].Blocks)
	require.Equal(t, r.Shares, results[1].Shares)

	confusion, shares := classifier.NewConfusion(classes), map[pipeline.Label]float64{}
	for y, spans := range r.Mask.Scan(image.Pt(r.Grid.Width, r.Grid.Height)) {
		x := 0
		for _, span := range spans {
			answer := int(span.Label)
			if span.Label == pipeline.Unknown {
				answer = classes
			}
			for ; x < span.End; x++ {
				confusion[scene.Labels[y*r.Grid.Width+x]][answer]++
				shares[span.Label] += 1 / float64(len(scene.Labels))
			}
		}
	}
	for _, share := range r.Shares {
		require.InDelta(t, shares[share.Label], share.Fraction, 0.07)
	}
	return confusion
}

func TestOnePictureAClassGivesCleanBorders(t *testing.T) {
	surfaces := []surface{plain(0, 256), plain(1, 256), plain(2, 256)}
	m, err := Train(t.Context(), dataset(1, surfaces...), quick(Accurate))
	require.NoError(t, err)
	require.Nil(t, m.Masks)

	for turn := range 6 {
		wedges := func(x, y int) int {
			angle := math.Atan2(float64(y-100), float64(x-120)) + math.Pi + float64(turn)
			return int(angle*3/(2*math.Pi)) % 3
		}
		pixels := scoreMask(t, m, compose(surfaces, testSpecimen, wedges), 3)
		require.Greater(t, pixels.Accuracy(), 0.93, "turn %d", turn)
	}

	// What lies between two taught surfaces is still unknown, if it is more than their border.
	stripes := func(x, _ int) int { return []int{0, 0, 3, 3, 3, 1, 1, 1}[x/plugins.BlockSize] }
	pixels := scoreMask(t, m, compose(append(surfaces, plain(8, 256)), testSpecimen, stripes), 4)
	require.Greater(t, pixels.Rates(3)[4], 0.9)
}

func TestAnUnknownFrameIsMostlyUnknown(t *testing.T) {
	m, err := Train(t.Context(), dataset(1, plain(0, 256), plain(1, 256)), quick(Accurate))
	require.NoError(t, err)
	m.Novelty.Frame = 0.6
	label := func(threshold float64) (r pipeline.Result) {
		l, err := pipeline.NewLabeller(m, pipeline.Options{Threshold: threshold})
		require.NoError(t, err)
		require.NoError(t, l.Process(&r, &pipeline.Frame{Image: plain(0, 256)(testSpecimen), Still: true}))
		return r
	}
	novelty := label(pipeline.NoUnknown).Novelty
	require.Equal(t, []pipeline.Share{{Label: 0, Fraction: 1}}, label(1.01*novelty).Shares)

	r := label(0.99 * novelty)
	require.Equal(t, pipeline.Unknown, r.Label)
	require.Equal(t, pipeline.Unknown, r.Shares[0].Label)
	require.InDelta(t, 0.5, r.Shares[0].Fraction, 0.05)
}

// stems draws green lines, far thinner than a block, on brown ground.
func stems(specimen uint64) sample.Marked {
	rng := rand.New(rand.NewPCG(specimen, 0))
	sin, cos := math.Sincos(math.Pi * rng.Float64())
	offset := 1000 + 70*rng.Float64()
	surfaces := []surface{tinted(plain(0, 256), 0.7, 0.8, 1), tinted(plain(0, 256), 0.6, 1, 0.6)}
	return compose(surfaces, specimen, func(x, y int) int {
		if math.Mod(cos*float64(x)+sin*float64(y)+offset, 70) < 6 {
			return 1
		}
		return 0
	})
}

func TestScenesTeachThinThings(t *testing.T) {
	for _, count := range []int{1, 6} {
		m, err := Train(t.Context(), sceneDataset(count, stems), quick(Accurate))
		require.NoError(t, err)
		file, err := m.MarshalBinary()
		require.NoError(t, err)
		m, err = models.Read(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)

		pixels := scoreMask(t, m, stems(testSpecimen), 2)
		require.Greater(t, pixels.IoU(1), 0.75, "from %d scenes", count)
		if count == 1 {
			continue
		}
		require.Equal(t, count, m.Card.HeldOut.Count)
		require.InDelta(t, 100*pixels.MeanIoU(), m.Card.HeldOut.MeanIoU, 5)

		cores := runtime.GOMAXPROCS(1)
		again, err := Train(t.Context(), sceneDataset(count, stems), quick(Accurate))
		runtime.GOMAXPROCS(cores)
		require.NoError(t, err)
		require.Equal(t, m.Masks, again.Masks)

		m.Masks.Cells.Weights = m.Masks.Cells.Weights[1:]
		require.ErrorContains(t, m.Validate(), "mask stage")
	}
}

func TestALayoutIsLearnedOnlyWhereNothingElseTells(t *testing.T) {
	halves := func(surfaces []surface) func(uint64) sample.Marked {
		return func(specimen uint64) sample.Marked {
			return compose(surfaces, specimen, func(_, y int) int { return min(y/100, 1) })
		}
	}
	unlike := []surface{plain(0, 256), plain(1, 256)}
	m, err := Train(t.Context(), sceneDataset(6, halves(unlike)), quick(Fast))
	require.NoError(t, err)
	upsideDown := halves(unlike)(testSpecimen)
	slices.Reverse(upsideDown.Image.Pix)
	slices.Reverse(upsideDown.Labels)
	require.Greater(t, scoreMask(t, m, upsideDown, 2).Accuracy(), 0.95)

	same := func(specimen uint64) plugins.Image { return texture.Draw(0, 256, 256, specimen) }
	alike := []surface{same, same}
	m, err = Train(t.Context(), sceneDataset(6, halves(alike)), quick(Fast))
	require.NoError(t, err)
	require.Greater(t, scoreMask(t, m, halves(alike)(testSpecimen), 2).Accuracy(), 0.9)
}
