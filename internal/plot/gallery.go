package plot

import (
	"image"
	"image/color"

	"golang.org/x/image/draw"
)

// A Shelf is a named group of square pictures.
type Shelf struct {
	Name     string
	Pictures []image.Image
}

// Gallery draws the shelves below each other, with their names on the left.
// Pictures are enlarged to the given side, without smoothing.
func Gallery(shelves []Shelf, side int) image.Image {
	const margin, gap, maxName, maxColumns = 12, 4, 220, 16
	pen, pitch := NewPen(13), side+gap
	left, columns, rows := margin, 1, 0
	for _, s := range shelves {
		if s.Name != "" {
			left = max(left, pen.Width(pen.Fit(s.Name, maxName))+2*margin)
		}
		columns = max(columns, min(len(s.Pictures), maxColumns))
		rows += (len(s.Pictures) + maxColumns - 1) / maxColumns
	}
	img := image.NewRGBA(image.Rect(0, 0, left+columns*pitch-gap+margin, margin+rows*pitch+len(shelves)*(margin-gap)))
	Fill(img, img.Rect, color.White)
	y := margin
	for _, s := range shelves {
		pen.Draw(img, margin, y+side/2, ink, pen.Fit(s.Name, maxName))
		for i, picture := range s.Pictures {
			corner := image.Pt(left+i%columns*pitch, y+i/columns*pitch)
			draw.NearestNeighbor.Scale(img, image.Rect(0, 0, side, side).Add(corner), picture, picture.Bounds(), draw.Over, nil)
		}
		y += (len(s.Pictures)+columns-1)/columns*pitch + margin - gap
	}
	return img
}
