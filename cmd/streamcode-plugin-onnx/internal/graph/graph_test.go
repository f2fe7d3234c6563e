package graph

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"streamcode/internal/testkit/tinynet"
)

func TestCutKeepsOnlyWhatTheLayersNeed(t *testing.T) {
	g, err := Parse(tinynet.File(tinynet.Options{Input: []int{8, 3, 224, 224}}))
	require.NoError(t, err)
	require.Equal(t, []string{"fine", "coarse", "pool"}, g.MapOutputs())

	file, err := g.Cut([]string{"sums"})
	require.NoError(t, err)
	cut, err := Parse(file)
	require.NoError(t, err)
	require.Len(t, cut.graph.each(graphNode), 1)
	require.Equal(t, []string{"sums"}, cut.MapOutputs())
	require.Equal(t, []value{{"input", float32Element, []uint64{1, 3, 0, 0}}}, cut.values(graphInput))
}

func TestExternalDataIsRefusedWhereverATensorCanLie(t *testing.T) {
	for name, path := range map[string][]protowire.Number{
		"weights":              {7, 5},
		"sparse weights":       {7, 15, 1},
		"a constant":           {7, 1, 5, 5},
		"a sparse constant":    {7, 1, 5, 22, 2},
		"a branch's weights":   {7, 1, 5, 6, 5},
		"a function":           {25, 7, 5, 10},
		"a function's default": {25, 11, 5},
		"training":             {20, 2, 5},
	} {
		m := message{}.with(tensorExternalData, nil)
		for _, number := range slices.Backward(path) {
			m = message{}.with(number, m)
		}
		_, err := Parse(append(m, tinynet.File(tinynet.Options{})...))
		require.ErrorIs(t, err, errExternal, name)
	}
}

func TestAFileThatIsCutShortIsRefused(t *testing.T) {
	file := tinynet.File(tinynet.Options{})
	for n := 0; n < len(file)-10; n += 97 {
		_, err := Parse(file[:n])
		require.ErrorIs(t, err, errMalformed, n)
	}
}
