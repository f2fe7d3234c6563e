package plot

import (
	"image/color"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConfusionShadesRightAndWrong(t *testing.T) {
	img := Confusion([]string{"a", "b"}, [][]int{{9, 0, 0}, {0, 0, 4}})
	area := map[color.Color]int{}
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			area[img.At(x, y)]++
		}
	}
	require.InEpsilon(t, area[blank]/4, area[right], 0.05)
	require.InEpsilon(t, area[blank]/4, area[wrong], 0.05)
}
