// Package palette gives each class the colour that it has in overlays, in masks
// and on the page.
package palette

import (
	"fmt"
	"hash/crc32"
	"image/color"
	"strings"
)

// None is the colour of what has no class.
var None = color.RGBA{72, 76, 86, 255}

// distinct holds colours that are told apart even as tints over a picture.
// Masks are recognised by them, so they must not change.
var distinct = [...]color.RGBA{
	{255, 159, 28, 255}, {46, 155, 255, 255}, {240, 98, 190, 255}, {255, 226, 64, 255},
	{156, 112, 255, 255}, {34, 211, 211, 255}, {240, 90, 80, 255}, {190, 215, 255, 255},
	{196, 140, 92, 255}, {80, 210, 90, 255}, {255, 190, 190, 255}, {20, 140, 120, 255},
	{50, 70, 225, 255}, {180, 30, 90, 255}, {190, 245, 130, 255}, {170, 40, 210, 255},
	{200, 75, 0, 255},
}

// natural holds the index of the colour that some names suggest, as a brown sky would mislead.
var natural = map[string]uint32{
	"sky": 1, "sand": 3, "weed": 6, "crack": 6, "snow": 7, "soil": 8, "ground": 8, "trail": 8,
	"vegetation": 9, "crop": 9, "tree": 11, "trees": 11, "water": 12, "grass": 14,
	// The embedded model's other classes, which must not take those colours.
	"wood": 0, "concrete": 2, "gravel": 3, "fabric": 4, "metal": 5, "masonry": 6, "stone": 10, "bark": 13,
}

// Of returns a different colour for each class. A class takes the colour that
// its name picks, whatever the other classes are, unless an earlier one has it.
func Of(classes []string) []color.RGBA {
	colours := make([]color.RGBA, len(classes))
	taken := map[color.RGBA]bool{None: true}
	for i, name := range classes {
		hash := crc32.ChecksumIEEE([]byte(name))
		if index, ok := natural[strings.ToLower(name)]; ok {
			hash = index
		}
		colours[i] = choice(hash, 0)
		for rank := uint32(1); taken[colours[i]]; rank++ {
			colours[i] = choice(hash, rank)
		}
		taken[colours[i]] = true
	}
	return colours
}

// choice returns a name's first colour, its second, and so on: all the distinct
// ones, whose number is prime, and then any that is not dark.
func choice(hash, rank uint32) color.RGBA {
	const n = uint32(len(distinct))
	if rank < n {
		step := 1 + hash/n%(n-1)
		return distinct[(hash%n+rank*step)%n]
	}
	bits := (hash + rank) * 2654435761 // Knuth's multiplier scatters successive numbers
	channel := func(shift int) uint8 { return 64 + uint8(bits>>shift)/4*3 }
	return color.RGBA{channel(24), channel(16), channel(8), 255}
}

// Hex returns a colour as CSS writes it, such as #ff9f1c.
func Hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
