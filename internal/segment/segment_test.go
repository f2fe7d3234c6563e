package segment

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/internal/perceptron"
	"streamcode/internal/simd"
)

func noise(rng *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = rng.Float32() - 0.5
	}
	return values
}

func randomPicture(rng *rand.Rand, l Layout, channels int) Picture {
	p := Picture{Layout: l, Channels: channels, Colour: true, Pix: make([]uint8, l.Width*l.Height*channels)}
	for i := range p.Pix {
		p.Pix[i] = uint8(rng.IntN(100))
	}
	return p
}

func newCells(l Layout) Cells {
	n := l.CellCols() * l.CellRows()
	return Cells{Labels: make([]int16, n), Leads: make([]float32, n)}
}

// Training reads single cells, and Refine whole rows. One Frame serves pictures of every size.
func TestRefineSeesWhatTrainingSaw(t *testing.T) {
	const classes = 3
	rng := rand.New(rand.NewPCG(1, 2))
	net := &perceptron.Net{Inputs: CellInputs(classes), Hidden: 8, Classes: classes}
	net.Weights = noise(rng, net.Inputs*net.Hidden+net.Units()*net.PaddedClasses())
	var reused Frame
	for i := range 20 {
		l := Layout{BlockSide + rng.IntN(5*i+1), BlockSide + rng.IntN(100)}
		picture, cells := randomPicture(rng, l, 1+i%2*2), newCells(l)
		chances := simd.NewMatrix(noise(rng, l.numBlocks()*classes), classes)
		for k := range chances.Data {
			chances.Data[k] += 0.5
		}
		var prior Prior
		prior.Reset(l, chances)
		reused.Reset(picture)
		reused.Refine(cells, net, &prior)

		var fresh Frame
		fresh.Reset(picture)
		for _, k := range rng.Perm(len(cells.Labels))[:60] {
			cell := image.Pt(k%l.CellCols(), k/l.CellCols())
			units := append(prior.AppendAt(fresh.AppendCell(nil, cell), cell), make([]float32, net.Hidden)...)
			scores := make([]float32, net.PaddedClasses())
			net.ScoreRows(simd.NewMatrix(scores, len(scores)), simd.NewMatrix(units, len(units)))
			first, second := simd.TwoLargest(scores[:classes])
			require.InDelta(t, first, scores[cells.Labels[k]], 1e-3)
			require.InDelta(t, first-second, cells.Leads[k], 1e-3)
		}
	}
}

func TestGreyPixelsCountAlikeInAnyFormat(t *testing.T) {
	grey := randomPicture(rand.New(rand.NewPCG(1, 2)), Layout{70, 45}, 1)
	bgr := Picture{Layout: grey.Layout, Channels: 3}
	for _, v := range grey.Pix {
		bgr.Pix = append(bgr.Pix, v, v, v)
	}
	statistics := func(p Picture) []float32 {
		var f Frame
		f.Reset(p)
		m := simd.NewMatrix(make([]float32, p.numBlocks()*Statistics), Statistics)
		f.Statistics(m)
		return m.Data
	}
	require.Equal(t, statistics(grey), statistics(bgr))
	bgr.Colour = true
	require.Equal(t, statistics(grey), statistics(bgr))
}

func TestSnapMovesABorderToTheEdgeInThePicture(t *testing.T) {
	l := Layout{250, 130}
	picture, cells := randomPicture(rand.New(rand.NewPCG(1, 2)), l, 1), newCells(l)
	beyond := func(p image.Point) int { return p.X - 70 - p.Y*3/4 }
	for i := range picture.Pix {
		if beyond(image.Pt(i%l.Width, i/l.Width)) > 0 {
			picture.Pix[i] += 120
		}
	}
	labels := make([]int16, l.numBlocks())
	for i := range labels {
		if beyond(l.corner(i).Mul(CellSide).Add(image.Pt(16, 16))) > 0 {
			labels[i] = 7
		}
	}
	var f Frame
	f.Reset(picture)
	f.Snap(cells, labels, -1)
	for i, label := range cells.Labels {
		distance := beyond(image.Pt(i%l.CellCols()*CellSide+2, i/l.CellCols()*CellSide+2))
		if max(distance, -distance) > 6 {
			require.Equal(t, distance > 0, label == 7, "cell %d", i)
		}
	}
}

func TestVotesOverruleOnlyAnUnsureBlock(t *testing.T) {
	for lead, want := range map[float32]int16{2: 0, 12: 1} {
		labels := []int16{0, 0, 0, 0, 1, 0, 0, 0, 0}
		voters := slices.Repeat([]Voter{{Scores: []float32{5, 0}, Trust: 1, Weight: 1}}, len(labels))
		voters[4].Scores = []float32{0, lead}
		Layout{96, 96}.Vote(labels, voters)
		require.Equal(t, []int16{0, 0, 0, 0, want, 0, 0, 0, 0}, labels)
	}
}

func TestSharpenFollowsTheColourWithinACell(t *testing.T) {
	l := Layout{37, 34}
	for edge := 14; edge <= 18; edge += SharpSide { // at the centre of a cell, and between two
		picture, cells := Picture{Layout: l, Channels: 1, Pix: make([]uint8, l.Width*l.Height)}, newCells(l)
		for i := range picture.Pix {
			picture.Pix[i] = 60
			if i%l.Width >= edge {
				picture.Pix[i] = 180
			}
		}
		for i := range cells.Labels {
			cells.Labels[i], cells.Leads[i] = int16(min(i%l.CellCols()/4, 1)), 1
		}
		sharp := newCells(Layout{2 * l.Width, 2 * l.Height})
		var f Frame
		f.Reset(picture)
		f.Sharpen(sharp, cells, []Slope{{-4}, {4}})
		const cols, row = 19, 8
		require.Equal(t, edge/SharpSide, slices.Index(sharp.Labels[row*cols:], 1))
	}
}

func TestSnapAllocatesNothingForEachBlock(t *testing.T) {
	l := Layout{640, 480}
	picture, cells := randomPicture(rand.New(rand.NewPCG(1, 2)), l, 3), newCells(l)
	labels := make([]int16, l.numBlocks())
	for i := range labels {
		labels[i] = int16(i % 3)
	}
	var f Frame
	allocations := testing.AllocsPerRun(3, func() {
		f.Reset(picture)
		f.Snap(cells, labels, -1)
	})
	require.Less(t, allocations, float64(l.numBlocks()/4))
}
