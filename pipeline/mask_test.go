package pipeline

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/plugins"
)

// pixelsOf checks that rows are well formed, and returns a label a pixel.
func pixelsOf(t *testing.T, rows Rows, size image.Point) (labels []int16) {
	for y, spans := range rows {
		require.Len(t, labels, y*size.X)
		for i, s := range spans {
			require.Greater(t, y*size.X+s.End, len(labels))
			require.True(t, i == 0 || spans[i-1].Label != s.Label)
			for len(labels) < y*size.X+s.End {
				labels = append(labels, int16(s.Label))
			}
		}
	}
	require.Len(t, labels, size.X*size.Y)
	return labels
}

func TestAMaskAtItsOwnSizeIsItsLabels(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var m Mask
		m.Reset(plugins.Grid{Width: 1 + rng.IntN(60), Height: 1 + rng.IntN(40)}, 1+rng.IntN(5))
		label := int16(0)
		for i := range m.Labels {
			if rng.IntN(9) == 0 {
				label = int16(rng.IntN(5) - 2)
			}
			m.Labels[i] = label
		}
		anySize := image.Pt(1+rng.IntN(200), 1+rng.IntN(200))
		pixelsOf(t, m.Scan(anySize), anySize)

		m.Grid = plugins.Grid{Width: m.Cols() * m.Cell, Height: m.Rows() * m.Cell}
		own := image.Pt(m.Cols(), m.Rows())
		require.Equal(t, m.Labels, pixelsOf(t, m.Scan(own), own))
	}
}

func TestASlantingBorderIsStraight(t *testing.T) {
	var m Mask
	m.Reset(plugins.Grid{Width: 256, Height: 256}, 32)
	for i := range m.Labels {
		if i%8 > i/8 {
			m.Labels[i] = 1
		}
	}
	for y, spans := range m.Scan(image.Pt(256, 256)) {
		if y >= 16 && y < 208 {
			require.InDelta(t, y+16, spans[0].End, 6, "whole cells would be 16 pixels off")
		}
	}
}

func TestSourceMaskUndoesCropAndReduction(t *testing.T) {
	f := &Frame{Width: 9, Height: 4, Crop: image.Rect(1, 1, 5, 3)}
	r := &Result{Mask: Mask{Grid: plugins.Grid{Width: 2, Height: 1}, Cell: 1, Labels: []int16{0, 1}}}
	const e = int16(Empty)
	require.Equal(t, []int16{
		e, e, e, e, e, e, e, e, e,
		e, 0, 0, 1, 1, e, e, e, e,
		e, 0, 0, 1, 1, e, e, e, e,
		e, e, e, e, e, e, e, e, e,
	}, pixelsOf(t, r.SourceMask(f), f.SourceSize()))
}

func BenchmarkScan1080p(b *testing.B) {
	var m Mask
	m.Reset(plugins.Grid{Width: 1920, Height: 1080}, 4)
	for i := range m.Labels {
		x, y := float64(i%m.Cols()), float64(i/m.Cols())
		m.Labels[i] = int16(2 + math.Sin(x/29+y/47) + math.Cos(y/19-x/61))
	}
	for b.Loop() {
		for range m.Scan(image.Pt(1920, 1080)) {
			continue
		}
	}
}

func TestLeadsPlaceABorderWithinACell(t *testing.T) {
	m := Mask{Grid: plugins.Grid{Width: 16, Height: 8}, Cell: 8, Labels: []int16{0, 1}, Leads: []float32{3, 1}}
	for _, spans := range m.Scan(image.Pt(16, 8)) {
		require.Equal(t, []Span{{0, 10}, {1, 16}}, spans)
	}
}

func TestSmoothingSteadiesTheMaskAndItsShares(t *testing.T) {
	s := NewSmoother(time.Second)
	var shown []Label
	for i, label := range []int16{0, 0, 1, 0, 1, 1, 1, 1} {
		r := &Result{Classes: []string{"a", "b"}, Grid: plugins.Grid{Width: 32, Height: 32}, Blocks: make([]Block, 1), byCells: true}
		cells := r.Mask.resetCells(r.Grid, 4)
		for k := range cells.Labels {
			cells.Labels[k], cells.Leads[k] = label, 5
		}
		require.NoError(t, s.Write(&Frame{Index: i, Time: time.Duration(i) * time.Second / 4}, r))
		require.Equal(t, []Share{{Label(r.Mask.Labels[0]), 1}}, r.Shares)
		require.Equal(t, r.Shares[0].Label, r.Blocks[0].Label)
		shown = append(shown, r.Shares[0].Label)
	}
	require.Equal(t, []Label{0, 0, 0, 0, 0}, shown[:5])
	require.Equal(t, Label(1), shown[7])
}
