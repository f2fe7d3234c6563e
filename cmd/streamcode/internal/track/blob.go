package track

import (
	"image"
	"math"
	"slices"

	"streamcode/pipeline"
)

// A blob is the regions of one frame that lie close enough to be one defect.
type blob struct {
	regions []pipeline.Region
	box     image.Rectangle
	score   float64
}

func (b *blob) add(other blob) {
	b.regions = append(b.regions, other.regions...)
	b.box, b.score = b.box.Union(other.box), max(b.score, other.score)
}

// group joins the regions that a chain of gaps within the margin connects. The order is kept.
func group(regions []pipeline.Region, margin float64) (blobs []blob) {
	for rest := slices.Clone(regions); len(rest) > 0; {
		var b blob
		take := func(r pipeline.Region) { b.add(blob{[]pipeline.Region{r}, r.Box, r.Novelty}) }
		take(rest[0])
		rest = rest[1:]
		for i := 0; i < len(b.regions); i++ { //nolint:intrange // take adds to them
			rest = slices.DeleteFunc(rest, func(r pipeline.Region) bool {
				near := gap(b.regions[i].Box, r.Box) <= margin
				if near {
					take(r)
				}
				return near
			})
		}
		blobs = append(blobs, b)
	}
	return blobs
}

// gap returns the distance between the nearest points of two boxes.
func gap(a, b image.Rectangle) float64 {
	return length(image.Pt(max(a.Min.X-b.Max.X, b.Min.X-a.Max.X, 0), max(a.Min.Y-b.Max.Y, b.Min.Y-a.Max.Y, 0)))
}

// apart returns the distance between the centres of two boxes.
func apart(a, b image.Rectangle) float64 { return length(centre(a).Sub(centre(b))) }

func centre(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }

func length(p image.Point) float64 { return math.Hypot(float64(p.X), float64(p.Y)) }

// margins returns the distances from a box to the four edges of a frame.
func margins(box, frame image.Rectangle) [4]int {
	return [4]int{box.Min.X - frame.Min.X, box.Min.Y - frame.Min.Y, frame.Max.X - box.Max.X, frame.Max.Y - box.Max.Y}
}
