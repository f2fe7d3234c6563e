package pipeline

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/models"
	"streamcode/plugins"
)

func TestSmoother(t *testing.T) {
	s, classes, index := NewSmoother(300*time.Millisecond), []string{"a", "b"}, 0
	smooth := func(source, labels string) (smoothed string) {
		for _, letter := range labels {
			label := Label(letter - 'a')
			r := &Result{Classes: classes, Label: label, Confidence: 1, Grid: plugins.Grid{Width: 32, Height: 32}, Blocks: []Block{{Label: label}}}
			index++
			require.NoError(t, s.Write(&Frame{Source: source, Captured: time.Now(), Time: time.Duration(index) * 100 * time.Millisecond}, r))
			require.Equal(t, []Share{{r.Label, 1}}, r.Shares)
			smoothed += r.Name(r.Label)
		}
		return smoothed
	}
	require.Equal(t, "aaaaaaaaabbb", smooth("belt", "aabaaaaabbbb"))
	require.Equal(t, "a", smooth("road", "a"), "each source has its own history")
	classes = []string{"x", "y", "z"}
	require.Equal(t, "z", smooth("belt", "c"), "and so has each model")
}

func TestASmoothedLabelAgreesWithItsShares(t *testing.T) {
	// Every frame is labelled b, but the blocks of b move, and the background outlasts them.
	flicker := func(background Label, rule models.FrameRule) (r *Result) {
		s := NewSmoother(time.Second)
		for i := range 30 {
			r = &Result{Classes: []string{"a", "b"}, Label: 1, Confidence: 1, Grid: plugins.Grid{Width: 160, Height: 32}, rule: rule}
			r.Blocks = slices.Repeat([]Block{{Label: background}}, 5)
			if i > 0 {
				r.Blocks[i%5].Label, r.Blocks[(i+1)%5].Label, r.Blocks[(i+2)%5].Label = 1, 1, 1
			}
			require.NoError(t, s.Write(&Frame{Index: i, Time: time.Duration(i) * 20 * time.Millisecond}, r))
		}
		return r
	}
	for _, background := range []Label{0, Unknown} {
		r := flicker(background, models.FrameRule{})
		require.Equal(t, background, r.Shares[0].Label)
		require.Equal(t, background, r.Label)
	}
	require.EqualValues(t, 1, flicker(0, models.FrameRule{Partial: []int{1}}).Label, "a passing scratch")
}
