package anomaly

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
)

// specimen draws a good picture, whose size is no multiple of a cell.
func specimen(number uint64) *Picture {
	img := texture.Draw(0, 202, 150, number)
	return &Picture{Width: img.Width, Height: img.Height, Pix: img.Pix, Novelty: func(int) float32 { return 0.7 }}
}

// paint sets a box of one of p's planes to a level.
func paint(p *Picture, plane []uint8, box image.Rectangle, level uint8) {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			plane[y*p.Width+x] = level
		}
	}
}

func spotted(number uint64, spot image.Rectangle) *Picture {
	p := specimen(number)
	paint(p, p.Pix, spot, 0)
	return p
}

// trained returns a model of the first 30 specimens, and their summaries.
var trained = sync.OnceValues(func() (Model, []Good) {
	var s Scanner
	patches := s.SamplePatches(specimen(0), PatchesWanted, rand.New(rand.NewPCG(1, 2)))
	m := Model{Patches: LearnPatches([]Patches{patches})}
	var good []Good
	for number := range uint64(30) {
		good = append(good, Good{Summary: s.Summarise(&m, specimen(number))})
	}
	return Fit(m, good, nil), good
})

const unseen = 100 // the number of a specimen that was not trained on

// inspect checks that the parts of the findings agree with each other.
func inspect(t *testing.T, s *Scanner, p *Picture, minArea float64) *Findings {
	t.Helper()
	m, _ := trained()
	var found Findings
	s.Inspect(&found, &m, p, Rules{Limit: m.Limit(0.001, m.Cells), MinArea: minArea})

	require.Equal(t, found.Score > 1, len(found.Regions) > 0)
	area := 0
	for i, flawed := range found.Flawed {
		if flawed {
			corner := image.Pt(i%found.Scores.Width, i/found.Scores.Width).Mul(Cell)
			area += min(Cell, p.Width-corner.X) * min(Cell, p.Height-corner.Y)
		}
	}
	for _, region := range found.Regions {
		require.LessOrEqual(t, region.Score, found.Score)
		area -= region.Area
	}
	require.Zero(t, area, "the regions' areas add up to that of the flawed cells")
	return &found
}

func TestASpotIsFoundWhereItLies(t *testing.T) {
	require.Empty(t, inspect(t, new(Scanner), specimen(unseen), 0).Regions)
	for _, spot := range []image.Rectangle{image.Rect(90, 60, 102, 72), image.Rect(0, 0, 12, 12), image.Rect(190, 138, 202, 150)} {
		regions := inspect(t, new(Scanner), spotted(unseen, spot), 0).Regions
		require.NotEmpty(t, regions)
		require.True(t, regions[0].Box.Overlaps(spot) && regions[0].Box.In(spot.Inset(-4*Cell)), "%v for %v", regions[0].Box, spot)
	}
}

func TestARegionBelowTheLeastAreaPasses(t *testing.T) {
	p := spotted(unseen, image.Rect(90, 60, 102, 72))
	area := float64(inspect(t, new(Scanner), p, 0).Regions[0].Area)
	require.Len(t, inspect(t, new(Scanner), p, area).Regions, 1)
	require.InDelta(t, 0.99, inspect(t, new(Scanner), p, area+1).Score, 0.01)
}

func TestTransparentCellsScoreNothing(t *testing.T) {
	p := spotted(unseen, image.Rect(20, 60, 32, 72))
	p.Alpha = make([]uint8, len(p.Pix))
	paint(p, p.Alpha, image.Rect(100, 0, p.Width, p.Height), 255)
	scores := inspect(t, new(Scanner), p, 0).Scores
	for y := range scores.Height {
		require.Zero(t, slices.Max(scores.Row(y)[:100/Cell]))
	}
}

func TestAFrameWithoutLightFailsAsAWhole(t *testing.T) {
	p := specimen(unseen)
	for i := range p.Pix {
		p.Pix[i] /= 4
	}
	regions := inspect(t, new(Scanner), p, 0).Regions
	require.Len(t, regions, 1)
	require.Equal(t, p.Width*p.Height, regions[0].Area)
}

func TestAScannerForgetsTheLastPicture(t *testing.T) {
	var reused Scanner
	other := texture.Tint(texture.Draw(3, 333, 40, 0), 1, 0.5, 1)
	inspect(t, &reused, &Picture{Width: other.Width, Height: other.Height, Pix: other.Pix, Novelty: func(int) float32 { return 9 }}, 0)

	p := spotted(unseen, image.Rect(90, 60, 102, 72))
	got, want := inspect(t, &reused, p, 0), inspect(t, new(Scanner), p, 0)
	require.Equal(t, want.Regions, got.Regions)
	for y := range want.Scores.Height {
		require.Equal(t, want.Scores.Row(y), got.Scores.Row(y))
	}
}

// A stored model's arrays depend on the number of signals.
func TestEverySignalIsCounted(t *testing.T) {
	m, _ := trained()
	for _, m.Colour = range []bool{false, true} {
		require.Len(t, new(Scanner).Summarise(&m, specimen(0)).traits, m.numSignals())
	}
}

func TestOnlyTheSameViewRepeats(t *testing.T) {
	m, good := trained()
	rng, noisy := rand.New(rand.NewPCG(1, 2)), specimen(0)
	for i, level := range noisy.Pix {
		noisy.Pix[i] = uint8(min(int(level)+rng.IntN(4), math.MaxUint8))
	}
	require.True(t, new(Scanner).Summarise(&m, noisy).Repeats(good[0].Summary))
	require.False(t, good[1].Repeats(good[0].Summary))
}

func TestFlawedPicturesDoNotHideEachOther(t *testing.T) {
	m, good := trained()
	require.Empty(t, Outliers(m, good))
	good = slices.Clone(good)
	spoiled := []int{3, 4, 17}
	for _, i := range spoiled {
		good[i].Summary = new(Scanner).Summarise(&m, spotted(uint64(i), image.Rect(90, 60, 110, 80)))
	}
	require.Equal(t, spoiled, Outliers(m, good))
}

func TestValidateRefusesWhatInspectCouldNotUse(t *testing.T) {
	m, _ := trained()
	require.NoError(t, m.Validate())
	for name, spoil := range map[string]func(*Model){
		"other signals":   func(m *Model) { m.Colour = true },
		"a short profile": func(m *Model) { m.Examples = []Example{{Profile: []float32{1}}} },
		"nothing held":    func(m *Model) { m.HeldOut = nil },
		"a unit of zero":  func(m *Model) { m.Units = make([]float32, len(m.Units)) },
		"not a number":    func(m *Model) { m.HeldOut = []float32{float32(math.NaN())} },
	} {
		spoiled := m
		spoil(&spoiled)
		require.Error(t, spoiled.Validate(), name)
	}
}
