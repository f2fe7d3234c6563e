// Package gallery draws a model's atoms for the model atoms command: patch atoms
// as filters, and any others as the training blocks that are nearest to them.
package gallery

import (
	"image"
	"image/color"
	"math"
	"slices"

	"streamcode/internal/plot"
	"streamcode/models"
	"streamcode/plugins/patches"
	"streamcode/riemann"
)

// OfPatches reports whether m's atoms are patches, which Filters can draw.
func OfPatches(m *models.Model) bool {
	return len(m.Descriptor) == 1 && m.Descriptor[0].Name == patches.Name
}

// Filters draws patch atoms as their coder sees them, so whitened if it whitens.
// Zero is mid grey, and each atom has full contrast.
func Filters(m *models.Model) image.Image {
	spec, atoms := m.Descriptor[0].Spec, riemann.Convert[float32](m.Codebook.Atoms)
	if m.Codebook.Rule != riemann.Affine && m.Codebook.Chart.Dim(m.Descriptor.Manifold()) == spec.Size {
		atoms = m.Codebook.Chart.AtomCoordinates(m.Dictionary())
	}
	channels := spec.Pixels.Channels()
	side := int(math.Sqrt(float64(spec.Size / channels)))
	var shelf plot.Shelf
	for atom := range slices.Chunk(atoms, spec.Size) {
		peak := max(slices.Max(atom), -slices.Min(atom), 1e-20)
		pixels := make([]uint8, len(atom))
		for i, v := range atom {
			pixels[i] = uint8(128 + 127*v/peak)
		}
		shelf.Pictures = append(shelf.Pictures, square(pixels, side, side*channels, channels))
	}
	return plot.Gallery([]plot.Shelf{shelf}, 40)
}

// square copies a square of grey or BGR pixels, whose rows are stride apart.
func square(pixels []uint8, side, stride, channels int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	for y := range side {
		for x := range side {
			p := pixels[y*stride+x*channels:]
			img.SetRGBA(x, y, color.RGBA{p[channels-1], p[channels/2], p[0], 255})
		}
	}
	return img
}
