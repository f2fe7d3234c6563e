package pipeline

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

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
