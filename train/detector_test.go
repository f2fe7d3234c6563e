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

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline"
	"streamcode/plugins"
)

var cloth = plain(1, 192)

// retouched returns s with the pixels in a box changed.
func retouched(s surface, box image.Rectangle, change func(level float64, channel int) float64) surface {
	return func(specimen uint64) plugins.Image {
		img := s(specimen)
		channels := img.Format.Channels()
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for i := box.Min.X * channels; i < box.Max.X*channels; i++ {
				level := &img.Pix[y*img.Stride()+i]
				*level = uint8(min(max(change(float64(*level), i%channels), 0), 255))
			}
		}
		return img
	}
}

func painted(s surface, box image.Rectangle, level float64) surface {
	return retouched(s, box, func(float64, int) float64 { return level })
}

func shaded(s surface, box image.Rectangle, factor float64) surface {
	return retouched(s, box, func(level float64, _ int) float64 { return factor * level })
}

func square(x, y, side int) image.Rectangle { return image.Rect(x, y, x+side, y+side) }

func detectorOf(t testing.TB, data Dataset, o Options) *models.Model {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow under emulation or the race detector")
	}
	m, err := Train(t.Context(), data, o)
	require.NoError(t, err)
	return m
}

func labellerOf(t testing.TB, m *models.Model) *pipeline.Labeller {
	t.Helper()
	l, err := pipeline.NewLabeller(m, pipeline.Options{Masks: true})
	require.NoError(t, err)
	return l
}

// inspect also checks that all parts of the result agree.
func inspect(t *testing.T, m *models.Model, img plugins.Image) *pipeline.Result {
	t.Helper()
	r := new(pipeline.Result)
	require.NoError(t, labellerOf(t, m).Process(r, &pipeline.Frame{Image: img, Still: true}))
	failed := r.Verdict == pipeline.Fail
	require.Equal(t, failed, r.Score > 1)
	require.Equal(t, failed, r.Label == pipeline.Unknown)
	require.Equal(t, failed, len(r.Regions) > 0)
	require.Equal(t, failed, slices.Contains(r.Mask.Labels, int16(pipeline.Unknown)))
	var worst float32
	for _, row := range r.Scores.Scan(image.Pt(img.Width, img.Height)) {
		worst = max(worst, slices.Max(row))
	}
	if img.Width%4 == 0 && img.Height%4 == 0 {
		require.InDelta(t, r.Score, worst, 1e-4)
	}
	return r
}

func countFailures(t *testing.T, m *models.Model, s surface, pictures int) (failures int) {
	t.Helper()
	for i := range pictures {
		if inspect(t, m, s(testSpecimen+uint64(i))).Verdict == pipeline.Fail {
			failures++
		}
	}
	return failures
}

// requireFound checks that the worst region lies on a flaw, and is not much larger.
func requireFound(t *testing.T, m *models.Model, s surface, flaw image.Rectangle) {
	t.Helper()
	const slack = 32 // pixels
	r := inspect(t, m, s(testSpecimen))
	require.Equal(t, pipeline.Fail, r.Verdict, "score %.2f", r.Score)
	box := r.Regions[0].Box
	require.True(t, box.Overlaps(flaw) && box.In(flaw.Inset(-slack)), "%v is not about %v", box, flaw)
}

func TestADetectorFindsEachKindOfFlaw(t *testing.T) {
	good := tinted(cloth, 0.8, 1, 1.1)
	m := detectorOf(t, dataset(30, good), quick(Accurate))
	assert.LessOrEqual(t, countFailures(t, m, good, 50), 2)
	assert.LessOrEqual(t, countFailures(t, m, shaded(good, square(0, 0, 192), 0.85), 10), 1, "dimmer light is no flaw")

	spot, line, patch := square(101, 50, 4), image.Rect(0, 90, 192, 92), square(40, 60, 56)
	redder := func(level float64, channel int) float64 { return level * []float64{1, 0.96, 1.08}[channel] }
	for name, flaw := range map[string]struct {
		surface
		box image.Rectangle
	}{
		"dark spot":   {painted(good, spot, 10), spot},
		"faint line":  {shaded(good, line, 0.82), line},
		"blank patch": {painted(good, patch, 120), patch},
		"colour":      {retouched(good, patch, redder), patch},
	} {
		t.Run(name, func(t *testing.T) { requireFound(t, m, flaw.surface, flaw.box) })
	}
	for _, level := range []float64{0, 120, 255} {
		assert.Equal(t, 1, countFailures(t, m, painted(good, square(0, 0, 192), level), 1), "a blank frame of level %g", level)
	}
	var r pipeline.Result
	require.NoError(t, labellerOf(t, m).Process(&r, &pipeline.Frame{Image: shaded(good, square(0, 0, 192), 0.2)(testSpecimen)}))
	assert.Equal(t, pipeline.Fail, r.Verdict, "a frame of video in which the light has failed")
	assert.Equal(t, 1, countFailures(t, m, tinted(cloth, 1.1, 1, 0.8), 1), "a part of the wrong colour")
}

func TestARegionFollowsItsOutline(t *testing.T) {
	m := detectorOf(t, dataset(20, cloth), quick(Accurate))
	scratched := cloth
	for at := 20; at < 170; at += 2 {
		scratched = painted(scratched, square(at, at, 6), 0)
	}
	r := inspect(t, m, scratched(testSpecimen))
	require.Len(t, r.Regions, 1)
	box := r.Regions[0].Box
	assert.True(t, square(24, 24, 146).In(box), box)
	assert.Less(t, r.Regions[0].Area, box.Dx()*box.Dy()/4)

	small := painted(cloth, square(101, 50, 5), 0)
	area := float64(inspect(t, m, small(testSpecimen)).Regions[0].Area)
	for tolerance, failures := range map[models.Tolerance]int{
		{MinArea: area}: 1, {MinArea: area + 1}: 0, {PixelSize: 0.5, MinArea: area / 4}: 1, {PixelSize: 0.5, MinArea: area / 3}: 0,
	} {
		tolerant, err := m.WithTolerance(tolerance)
		require.NoError(t, err)
		assert.Equal(t, failures, countFailures(t, tolerant, small, 1), tolerance)
	}
}

func TestTheRateOfFalseRejectsCanBeChanged(t *testing.T) {
	small := plain(2, 96)
	m := detectorOf(t, dataset(120, small), quick(Fast))
	assert.Empty(t, m.Caveat())
	for rate, within := range map[float64][2]int{0.3: {35, 90}, 0.1: {5, 32}, 0.001: {0, 1}} {
		changed, err := m.WithTolerance(models.Tolerance{FalseRejects: rate})
		require.NoError(t, err)
		failures := countFailures(t, changed, small, 200)
		assert.True(t, failures >= within[0] && failures <= within[1], "%d of 200 fail at the rate %g", failures, rate)
		assert.Equal(t, rate < 0.01, changed.Caveat() != "")
	}
}

func TestALayoutIsNormalOnlyInItsPlace(t *testing.T) {
	margin, hole, spot := image.Rect(0, 0, 30, 192), square(120, 120, 24), square(101, 50, 4)
	bare := painted(cloth, margin, 0)
	part := painted(bare, hole, 20)
	m := detectorOf(t, dataset(20, part), quick(Accurate))
	assert.LessOrEqual(t, countFailures(t, m, part, 30), 1)
	requireFound(t, m, painted(part, spot, 10), spot)
	requireFound(t, m, painted(part, hole.Sub(image.Pt(50, 70)), 20), hole.Sub(image.Pt(50, 70)))
	requireFound(t, m, bare, hole)
}

func TestSpoiledPicturesAreSetAside(t *testing.T) {
	whole, spot := square(0, 0, 192), square(101, 50, 5)
	spoiled := map[string]surface{
		"black": painted(cloth, whole, 0), "white": painted(cloth, whole, 255), "misfiled": plain(3, 192),
		"flawed": painted(cloth, square(30, 120, 8), 0),
	}
	for _, others := range [][]surface{nil, {plain(4, 192)}} {
		data := dataset(15, append([]surface{cloth}, others...)...)
		for i := range data.Items {
			data.Items[i].Name = fmt.Sprint(i)
		}
		for _, name := range []string{"black", "flawed", "misfiled", "white"} {
			item := itemOf(0, Picture{Image: spoiled[name](100)})
			item.Name = name
			data.Items = append(data.Items, item)
		}
		var setAside []string
		o := quick(Accurate)
		o.SetAside = func(name, _ string) { setAside = append(setAside, name) }
		m := detectorOf(t, data, o)
		if others == nil {
			assert.ElementsMatch(t, []string{"black", "white", "misfiled", "flawed"}, setAside)
			requireFound(t, m, painted(cloth, spot, 0), spot)
		} else {
			assert.ElementsMatch(t, []string{"black", "white", "misfiled"}, setAside)
		}
		var r pipeline.Result
		require.NoError(t, labellerOf(t, m).Process(&r, &pipeline.Frame{Image: spoiled["misfiled"](testSpecimen)}))
		assert.Equal(t, pipeline.Unknown, r.Label)
	}
}

func noisy(img plugins.Image, rng *rand.Rand) plugins.Image {
	img.Pix = slices.Clone(img.Pix)
	for i, v := range img.Pix {
		img.Pix[i] = uint8(min(max(math.Round(float64(v)+2*rng.NormFloat64()), 0), 255))
	}
	return img
}

func TestADetectorLearnsFromLittle(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var dawn, standstill []Picture
	for i := range 30 {
		dawn = append(dawn, Picture{Image: shaded(cloth, square(0, 0, 192), min(max(float64(i-10)/3, 0), 1))(uint64(i))})
		standstill = append(standstill, Picture{Image: noisy(cloth(0), rng)})
	}
	brushed := Picture{Image: painted(cloth, image.Rect(0, 130, 192, 192), 0)(0), Mask: make([]uint8, 192*192)}
	copy(brushed.Mask, bytes.Repeat([]uint8{1}, 96*192))
	for name, pictures := range map[string][]Picture{
		"one picture": {{Image: cloth(0)}}, "painted blocks": {brushed}, "a video that starts dark": dawn, "a belt that stands still": standstill,
	} {
		t.Run(name, func(t *testing.T) {
			item := Item{Name: name, Load: func() ([]Picture, error) { return pictures, nil }}
			m := detectorOf(t, Dataset{Classes: []string{"good"}, Items: []Item{item}}, quick(Accurate))
			assert.NotEmpty(t, m.Caveat())
			assert.LessOrEqual(t, countFailures(t, m, cloth, 30), 1)
			assert.Zero(t, countFailures(t, m, func(i uint64) plugins.Image { return texture.Draw(1, 901, 403, i) }, 2))
			flaw := square(101, 50, 8)
			requireFound(t, m, painted(cloth, flaw, 0), flaw)
			assert.Equal(t, 1, countFailures(t, m, painted(cloth, square(0, 0, 192), 0), 1))
		})
	}
}

func TestOnePictureSaysNothingOfALayoutButItsMargin(t *testing.T) {
	joint := func(x int) surface { return painted(cloth, image.Rect(x, 0, x+3, 192), 30) }
	assert.Zero(t, countFailures(t, detectorOf(t, dataset(1, joint(90)), quick(Accurate)), joint(60), 5))

	framed, flaw := painted(cloth, image.Rect(0, 0, 16, 192), 0), square(101, 50, 8)
	m := detectorOf(t, dataset(1, framed), quick(Accurate))
	assert.Zero(t, countFailures(t, m, framed, 5))
	requireFound(t, m, painted(framed, flaw, 0), flaw)
}

func TestMarkedDefectsNameRegions(t *testing.T) {
	flawed := func(kind string, i int) (surface, image.Rectangle) {
		if kind == "hole" {
			box := square(20+30*i, 140-20*i, 7)
			return painted(cloth, box, 0), box
		}
		box := image.Rect(30+25*i, 20, 32+25*i, 170)
		return painted(cloth, box, 255), box
	}
	o := quick(Accurate)
	for _, kind := range []string{"hole", "scratch"} {
		for i := range 3 {
			s, box := flawed(kind, i)
			blank := func(uint64) plugins.Image {
				return plugins.Image{Format: plugins.Grey, Width: 192, Height: 192, Pix: make([]uint8, 192*192)}
			}
			p := Picture{Image: s(uint64(100 + i)), Mask: painted(blank, box, 1)(0).Pix}
			o.Defects = append(o.Defects, Defect{Kind: kind, Load: func() (Picture, error) { return p, nil }})
		}
	}
	m := detectorOf(t, dataset(20, cloth), o)
	assert.LessOrEqual(t, countFailures(t, m, cloth, 30), 1)
	for _, kind := range []string{"hole", "scratch"} {
		s, box := flawed(kind, 4)
		requireFound(t, m, s, box)
		assert.Equal(t, kind, inspect(t, m, s(testSpecimen)).Regions[0].Kind)
	}
	assert.Equal(t, 1, countFailures(t, m, painted(cloth, square(40, 60, 56), 120), 1), "a kind that was not marked")

	_, err := Train(t.Context(), dataset(1, cloth, plain(2, 64)), o)
	assert.ErrorIs(t, err, models.ErrNoDetector)
}

func TestAReviewChangesOnlyItsLike(t *testing.T) {
	m := detectorOf(t, dataset(20, cloth), quick(Accurate))
	learn := func(m *models.Model, s surface, verdict pipeline.Verdict) (*models.Model, error) {
		return Learn(labellerOf(t, m), &pipeline.Frame{Image: s(testSpecimen), Still: true}, Review{Verdict: verdict})
	}
	stamp, hole := painted(cloth, square(40, 60, 40), 255), painted(cloth, square(101, 50, 5), 0)

	lenient, err := learn(m, stamp, pipeline.Pass)
	require.NoError(t, err)
	assert.Zero(t, countFailures(t, lenient, stamp, 1))
	assert.Equal(t, 5, countFailures(t, lenient, hole, 5), "a gross flaw that is fine does not excuse a slighter one")
	assert.Equal(t, 1, countFailures(t, m, stamp, 1), "the first model is as it was")
	assert.Zero(t, countFailures(t, m.WithReviews(lenient.Reviews()), stamp, 1))
	corrected, err := learn(lenient, stamp, pipeline.Fail)
	require.NoError(t, err)
	assert.Equal(t, 1, countFailures(t, corrected, stamp, 1))

	faint := hole
	for factor := 0.3; countFailures(t, lenient, faint, 1) == 1; factor += 0.02 {
		faint = shaded(cloth, square(101, 50, 5), factor)
	}
	strict, err := learn(lenient, faint, pipeline.Fail)
	require.NoError(t, err)
	assert.Equal(t, 1, countFailures(t, strict, faint, 1))
	assert.Zero(t, countFailures(t, strict, stamp, 1))
	assert.LessOrEqual(t, countFailures(t, strict, cloth, 30), countFailures(t, m, cloth, 30)+1)
	forced, err := pipeline.NewLabeller(strict, pipeline.Options{Threshold: pipeline.NoUnknown})
	require.NoError(t, err)
	var r pipeline.Result
	require.NoError(t, forced.Process(&r, &pipeline.Frame{Image: faint(testSpecimen), Still: true}))
	assert.Equal(t, pipeline.Pass, r.Verdict)
	_, err = learn(m, cloth, pipeline.Fail)
	assert.ErrorIs(t, err, ErrTooFaint)
}

func TestADetectorIsTheSameOnAnyNumberOfCoresAndInItsFile(t *testing.T) {
	var files [][]byte
	for _, cores := range []int{1, 3} {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		file, err := detectorOf(t, dataset(8, cloth), quick(Fast)).MarshalBinary()
		require.NoError(t, err)
		files = append(files, file)
	}
	require.True(t, bytes.Equal(files[0], files[1]))
	m, err := models.Read(bytes.NewReader(files[0]), int64(len(files[0])))
	require.NoError(t, err)
	for _, size := range []image.Point{{32, 32}, {33, 47}, {16384, 64}, {35, 3000}} {
		assert.Less(t, inspect(t, m, texture.Draw(1, size.X, size.Y, 0)).Score, 2.0, size)
	}
	flawed := painted(cloth, square(101, 50, 8), 0)(testSpecimen)
	assert.InEpsilon(t, inspect(t, m, flawed).Score/2, inspect(t, m.WithThreshold(2), flawed).Score, 1e-4)
	m.Detector.Learned.Units[7] = 0
	assert.Error(t, m.Validate())
}

func BenchmarkDetector1080p(b *testing.B) {
	for name, s := range map[string]surface{"grey": plain(1, 1920), "colour": tinted(plain(1, 1920), 0.8, 1, 1.1)} {
		frame := s(testSpecimen)
		frame.Height, frame.Pix = 1080, frame.Pix[:1080*frame.Stride()]
		data := Dataset{Classes: []string{"good"}, Items: []Item{itemOf(0, Picture{Image: s(0)})}}
		m := detectorOf(b, data, quick(Accurate))
		for verdict, threshold := range map[string]float64{"pass": 1, "fail": 0.05} {
			l := labellerOf(b, m.WithThreshold(threshold))
			b.Run(name+"/"+verdict, func(b *testing.B) {
				var r pipeline.Result
				for b.Loop() {
					require.NoError(b, l.Process(&r, &pipeline.Frame{Image: frame}))
				}
			})
		}
	}
}
