package anomaly

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/internal/plane"
)

// flood adds to a set the cells above edge that are connected to one, by sides or corners.
func flood(set map[image.Point]bool, scores *plane.Plane, cell image.Point, edge float32) {
	if set[cell] || !cell.In(image.Rect(0, 0, scores.Width, scores.Height)) || scores.Row(cell.Y)[cell.X] <= edge {
		return
	}
	set[cell] = true
	for i := range 9 {
		flood(set, scores, cell.Add(image.Pt(i%3-1, i/3-1)), edge)
	}
}

func TestRegionsAreTheConnectedCellsAroundEachSeed(t *testing.T) {
	const seed = 1
	rng := rand.New(rand.NewPCG(1, 2))
	var tr tracer
	for range 50 {
		var scores plane.Plane
		scores.Reset(8+rng.IntN(30), 8+rng.IntN(30))
		for i := range scores.Pix {
			scores.Pix[i] = 1.05 * rng.Float32()
		}
		tr.fine.Copy(&scores)
		edge := 0.4 + 0.5*rng.Float32()

		taken := map[image.Point]bool{}
		for region := range tr.regions(&scores, &Picture{Width: Cell * scores.Width, Height: Cell * scores.Height}, seed, edge) {
			got, want, peak := map[image.Point]bool{}, map[image.Point]bool{}, float32(0)
			for _, member := range tr.members {
				for x := member.start; x < member.end; x++ {
					cell := image.Pt(x, member.y)
					require.False(t, taken[cell])
					got[cell], taken[cell] = true, true
					peak = max(peak, scores.Row(cell.Y)[cell.X])
				}
			}
			flood(want, &scores, image.Pt(tr.members[0].start, tr.members[0].y), edge)
			require.Equal(t, want, got)
			require.Equal(t, peak, region.Score)
			require.Greater(t, region.Score, float32(seed))
		}
		for y := range scores.Height {
			for x, score := range scores.Row(y) {
				require.True(t, score <= seed || taken[image.Pt(x, y)])
			}
		}
	}
}
